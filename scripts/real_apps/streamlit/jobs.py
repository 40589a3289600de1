"""Jobs in Streamlit: each fills one form, and saves it once."""

from typing import Any, ClassVar

from ..agent import Agent, by_name, named
from ..app import Job
from .server import Streamlit


class Form(Job[Streamlit]):
    wanted: ClassVar[list[object]]
    #: By label.
    values: ClassVar[dict[str, object]]

    def act(self, agent: Agent) -> None:
        agent.open(f"/?form={self.name}")
        # Each kind of widget is drawn when its own script has loaded.
        for label in [*self.values, "Save"]:
            agent.wait_for(label)
        agent("get_page_view")
        self.fill(agent)
        agent.click("button", "Save")
        agent.wait_for("The order was saved.")

    def fill(self, agent: Agent) -> None:
        agent("fill_form", fields=by_name(self.values))

    def found(self) -> object:
        return self.app.saved(self.name)

    def bypass(self) -> None:
        self.app.save(self.name, self.wanted[0])


class Numbers(Form):
    name = "numbers"
    writes = 1
    values = {"Quantity": 20, "Unit price": "12.50"}
    wanted = [{"quantity": 20, "price": 12.5}]


class Stepper(Form):
    name = "stepper"
    writes = 1
    values = {"Pallets": 7}
    wanted = [{"pallets": 7}]

    def fill(self, agent: Agent) -> None:
        agent("click", location=named("button", "Increment"), repeat=5)


class Sliders(Form):
    name = "sliders"
    writes = 1
    values = {"Discount": 35, "Priority": "Urgent"}
    wanted = [{"discount": 35, "priority": "Urgent"}]


class Choices(Form):
    name = "choices"
    writes = 1
    values = {"Country": "Guinea", "Goods": ["Rope", "Springs"], "Carrier": "Sea", "Insured": True}
    wanted = [{"country": "Guinea", "goods": ["Rope", "Springs"], "carrier": "Sea", "insured": True}]


class Dates(Form):
    name = "dates"
    writes = 1
    values = {"Dispatch": "2031-04-05", "Arrival": "2031-05-06"}
    wanted = [{"dispatch": "2031-04-05", "arrival": "2031-05-06"}]


class Texts(Form):
    name = "texts"
    writes = 1
    values = {"Customer": "Åse O'Neil & Co", "Notes": "Ring twice.\nLeave at gate 4 (north)."}
    wanted = [{"customer": "Åse O'Neil & Co", "notes": "Ring twice.\nLeave at gate 4 (north)."}]


JOBS: list[type[Job[Any]]] = [Numbers, Stepper, Sliders, Choices, Dates, Texts]
