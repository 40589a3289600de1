"""A Streamlit script with a form for each job, chosen by `?form=`. Saving appends its values to a file."""

import datetime
import json
from pathlib import Path

import streamlit as st


def numbers() -> None:
    st.number_input("Quantity", min_value=1, max_value=500, value=1, key="quantity")
    st.number_input("Unit price", min_value=0.0, value=9.99, step=0.01, key="price")


def stepper() -> None:
    st.number_input("Pallets", min_value=0, value=2, key="pallets")


def sliders() -> None:
    st.slider("Discount", 0, 100, 10, step=5, key="discount")
    st.select_slider("Priority", ["Low", "Normal", "High", "Urgent"], "Normal", key="priority")


def choices() -> None:
    st.selectbox("Country", ["Chad", "Equatorial Guinea", "Guinea-Bissau", "Guinea", "Norway"], key="country")
    st.multiselect("Goods", ["Anvils", "Rope ladders", "Rope", "Springs"], ["Anvils"], key="goods")
    st.radio("Carrier", ["Road", "Rail", "Sea"], key="carrier")
    st.checkbox("Insured", key="insured")


def dates() -> None:
    st.date_input("Dispatch", datetime.date(2031, 1, 15), key="dispatch")
    st.date_input("Arrival", datetime.date(2031, 1, 20), format="DD.MM.YYYY", key="arrival")


def texts() -> None:
    st.text_input("Customer", "Walk-in", key="customer")
    st.text_area("Notes", key="notes")


FORMS = {form.__name__: form for form in (numbers, stepper, sliders, choices, dates, texts)}

name = st.query_params.get("form", "numbers")
st.title(f"Order: {name}")
st.markdown(" · ".join(f"[{other}](/?form={other})" for other in FORMS))
# In a form, values reach the server together; outside one, each change runs the script again.
if name in ("numbers", "dates"):
    with st.form(name):
        FORMS[name]()
        is_saved = st.form_submit_button("Save")
else:
    FORMS[name]()
    is_saved = st.button("Save")
if is_saved:
    values = {key: value for key, value in st.session_state.items() if not str(key).startswith("FormSubmitter")}
    with Path(f"{name}.jsonl").open("a") as log:
        print(json.dumps(values, default=str), file=log)
    st.success("The order was saved.")
