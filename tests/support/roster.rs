//! A small application with a sign-in, a search and an edit form, whose markup can be redesigned.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Form, Path, Query, State};
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use parking_lot::Mutex;

use super::Site;

pub const PASSWORD: &str = "correct-horse-77";
pub const SESSION: &str = "f3a9c1d27be84f60a5d1c0de9b7e4421";

#[derive(Clone, Copy, PartialEq)]
pub enum Design {
    First,
    /// Other classes, ids, wrappers and order.
    Redesigned,
    /// Save has become Archive.
    ButtonChanged,
}

type Fields = HashMap<String, String>;
type App = State<(Design, Arc<Mutex<Vec<(&'static str, String)>>>)>;

pub async fn roster(design: Design) -> Site {
    let people = ["Ann Lee", "Ann Moe", "Bob Ray"].map(|name| (name, "Oslo".to_owned())).to_vec();
    let routes = axum::Router::new().route("/", get(list)).route("/login", get(login_form).post(login));
    let routes = routes.route("/people/{id}", get(edit)).route("/api/people/{id}", post(save));
    Site::with_routes(routes.with_state((design, Arc::new(Mutex::new(people))))).await
}

fn page(design: Design, title: &str, mut parts: Vec<String>) -> Response {
    if design == Design::Redesigned {
        parts = parts
            .iter()
            .rev()
            .enumerate()
            .map(|(index, part)| format!("<section id=z{index} class=fresh><div>{part}</div></section>"))
            .collect();
    }
    Html(format!("<!doctype html><title>{title}</title><main><h1>{title}</h1>{}</main>", parts.concat()))
        .into_response()
}

async fn login_form(State((design, _)): App) -> Response {
    let form = "<form method=post><label>User <input name=user></label><label>Password <input type=password name=password></label><button>Sign in</button></form>";
    page(design, "Sign in", vec![form.into(), "<p>Staff only.</p>".into()])
}

async fn login(Form(fields): Form<Fields>) -> Response {
    let cookie = if fields["password"] == PASSWORD { SESSION } else { "" };
    ([("set-cookie", format!("session={cookie}; HttpOnly"))], Redirect::to("/")).into_response()
}

async fn list(State((design, people)): App, headers: HeaderMap, Query(query): Query<Fields>) -> Response {
    if !headers.get("cookie").is_some_and(|cookie| cookie.to_str().unwrap().contains(SESSION)) {
        return Redirect::to("/login").into_response();
    }
    let wanted = query.get("q").cloned().unwrap_or_default();
    let people = people.lock();
    let found = people.iter().enumerate().filter(|(_, (name, _))| name.contains(&wanted));
    let mut rows: Vec<String> = found
        .map(|(id, (name, city))| match design {
            Design::Redesigned => format!(
                "<div class=card><div><a href=/people/{id}>Edit</a></div><p>{city}</p><p><b>{name}</b></p></div>"
            ),
            _ => format!("<tr id=row{id}><td>{name}<td>{city}<td><a href=/people/{id}>Edit</a>"),
        })
        .collect();
    let rows = if design == Design::Redesigned {
        rows.reverse();
        rows.concat()
    } else {
        format!("<table><tr><th>Name<th>City<th></tr>{}</table>", rows.concat())
    };
    page(
        design,
        "People",
        vec!["<form><input type=search name=q aria-label=Search><button>Find</button></form>".into(), rows],
    )
}

async fn edit(State((design, people)): App, Path(id): Path<usize>) -> Response {
    let (name, city) = people.lock()[id].clone();
    let label = if design == Design::ButtonChanged { "Archive" } else { "Save" };
    let send = format!(
        "fetch('/api/people/{id}?at=' + Date.now(), {{ method: 'POST', body: new URLSearchParams({{ city: city.value }}) }}).then((r) => r.text()).then((text) => out.textContent = text)"
    );
    let parts = [
        format!("<label>City <input id=city value={city}></label>"),
        format!("<button onclick=\"{send}\">{label}</button>"),
        "<p id=out></p><a href=/>All people</a>".into(),
    ];
    page(design, name, parts.into())
}

async fn save(State((_, people)): App, Path(id): Path<usize>, Form(fields): Form<Fields>) -> String {
    let person = &mut people.lock()[id];
    person.1.clone_from(&fields["city"]);
    format!("{} now lives in {}", person.0, person.1)
}
