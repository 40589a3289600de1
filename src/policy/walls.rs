//! Recognises a page that stands in for the one that was asked for: a bot wall or a sign-in wall.
//!
//! It goes by status, headers, frames, fields and the amount of text, never by wording: an article about CAPTCHAs is no wall.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    classify::FieldFacts,
    names::{holds_any, listed, words},
};
use crate::error::{Code, Error, Reason};

/// Characters of visible text: up to here a page holds nothing but its form or notice.
const BARE: usize = 700;
/// Up to here it may also have a site's header and footer.
const SPARSE: usize = 2500;
/// No page with more is judged by its fields.
pub const MOST_WALL_CHARS: usize = 4 * SPARSE;
const MOST_SIGN_IN_FIELDS: usize = 3;

const CHALLENGE_FRAMES: &str = "/recaptcha/api2/ /recaptcha/enterprise/ hcaptcha.com/ challenges.cloudflare.com/ /cdn-cgi/challenge-platform/ \
    captcha-delivery.com/ arkoselabs.com/ funcaptcha.com/ geetest.com/ captcha.px-cdn.net/ awswaf.com/ smartcaptcha. /_incapsula_resource frcapi.com/";
const CHALLENGE_HEADERS: [&str; 3] = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"];
const SIGN_IN_NAMES: &str = "login logon signin auth authorize authenticate sso oauth saml idp anmelden connexion";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WallFacts {
    /// Of the final response; 0 if there was none.
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub requested_url: String,
    pub final_url: String,
    /// Of the frames that can be seen.
    pub frame_urls: Vec<String>,
    /// The page's visible fields, and its hidden inputs with the type `hidden`.
    pub fields: Vec<FieldFacts>,
    /// Characters of visible text.
    pub text_chars: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wall {
    /// `None` when this is the page that was asked for, such as a sign-in page.
    pub code: Option<Code>,
    pub needs_user: Option<NeedsUser>,
    pub message: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NeedsUser {
    SignIn,
    HumanCheck,
}

impl NeedsUser {
    /// What a wall's error says that a person could do about it.
    pub fn of(error: &Error) -> Option<Self> {
        [Self::SignIn, Self::HumanCheck].into_iter().find(|need| error.is(need.cause()))
    }

    pub(crate) fn cause(self) -> Reason {
        match self {
            Self::SignIn => Reason::SignIn,
            Self::HumanCheck => Reason::HumanCheck,
        }
    }
}

impl Wall {
    pub fn error(&self) -> Option<Error> {
        let reason = self.needs_user.map_or(Reason::Refused, NeedsUser::cause);
        let error = Error::new(self.code?, self.message).because(reason);
        Some(match self.needs_user {
            Some(NeedsUser::SignIn) => error.hint(r#"ask_user(message="Please sign in")"#),
            Some(NeedsUser::HumanCheck) => error.hint(r#"ask_user(message="Please pass the check")"#),
            None => error,
        })
    }
}

pub fn judge(facts: &WallFacts) -> Option<Wall> {
    let wall = |code, needs_user, message| Some(Wall { code, needs_user, message });
    let (blocked, auth) = (Some(Code::BlockedBySite), Some(Code::AuthRequired));
    let sign_in = Some(NeedsUser::SignIn);
    if facts.is_challenge() {
        wall(
            blocked,
            Some(NeedsUser::HumanCheck),
            "The site asks for a human check. Porthole does not solve those; a person can.",
        )
    } else if facts.status == 401 && facts.asks_for_http_login() {
        wall(auth, sign_in, "The site asks for HTTP authentication. A person can relaunch with --http-auth USER:NAME.")
    } else if matches!(facts.status, 401 | 407 | 511) || facts.status == 403 && facts.is_sign_in_page() {
        wall(auth, sign_in, "The site wants a sign-in before it shows this page.")
    } else if facts.status == 429 {
        wall(blocked, None, "The site is limiting this browser's requests (429). Try later.")
    } else if matches!(facts.status, 403 | 451 | 999) && facts.text_chars <= SPARSE {
        wall(blocked, None, "The site refused to show this page to this browser.")
    } else if !facts.is_sign_in_page() {
        None
    } else if facts.was_diverted() {
        wall(auth, sign_in, "The site sent a sign-in page in place of the one that was asked for.")
    } else {
        wall(None, sign_in, "This is a sign-in page.")
    }
}

impl WallFacts {
    fn is_challenge(&self) -> bool {
        let says_so = |(name, value): &(String, String)| {
            CHALLENGE_HEADERS.iter().any(|known| name.eq_ignore_ascii_case(known))
                && holds_any("challenge captcha", value)
        };
        let is_answer = |field: &FieldFacts| holds_any("captcha turnstile", &field.name.to_ascii_lowercase());
        // The invisible kind scores visitors on ordinary pages and asks them nothing.
        let is_widget =
            |url: &String| holds_any(CHALLENGE_FRAMES, &url.to_ascii_lowercase()) && !url.contains("size=invisible");
        let shown = self.frame_urls.iter().any(is_widget)
            || self.fields.iter().any(|field| is_answer(field) && field.kind != "hidden");
        let refusing = matches!(self.status, 403 | 405 | 429 | 503);
        // Beside other fields a CAPTCHA guards their form, not the page.
        let alone = self.fields.iter().all(|field| !field.takes_text() || is_answer(field) || field.is_search());
        self.headers.iter().any(says_so)
            || shown && alone && self.text_chars <= BARE
            || refusing && self.text_chars <= SPARSE && (shown || self.fields.iter().any(is_answer)) && alone
    }

    fn asks_for_http_login(&self) -> bool {
        let mut challenges = self.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("www-authenticate"));
        challenges.any(|(_, value)| holds_any("basic digest", &value.to_ascii_lowercase()))
    }

    fn is_sign_in_page(&self) -> bool {
        let typed: Vec<_> = self.fields.iter().filter(|field| field.takes_text() && !field.is_search()).collect();
        let passwords =
            typed.iter().filter(|field| field.is_password() && !field.autocomplete.contains("new-password")).count();
        let at_sign_in_address = is_sign_in_address(&self.final_url);
        // Many sites ask for the account first and for its password on the next screen.
        let asks_account = typed.iter().any(|field| field.autocomplete.contains("username") || field.kind == "email");
        let asks_code = typed.iter().any(|field| field.is_one_time_code());
        if at_sign_in_address {
            passwords > 0 && self.text_chars <= MOST_WALL_CHARS
                || (asks_account && typed.len() <= 2 || asks_code) && self.text_chars <= SPARSE
        } else {
            passwords == 1 && typed.len() <= MOST_SIGN_IN_FIELDS && self.text_chars <= BARE
        }
    }

    /// Whether the browser ended somewhere else than it was sent, and had not been sent to sign in.
    fn was_diverted(&self) -> bool {
        let place = |url: &str| {
            let url = Url::parse(url).ok()?;
            let route = url.fragment().filter(|fragment| fragment.starts_with('/')).unwrap_or_default();
            Some(format!("{}{}{route}", url.host_str()?.trim_start_matches("www."), url.path().trim_end_matches('/')))
        };
        place(&self.requested_url).is_some_and(|asked| Some(asked) != place(&self.final_url))
            && !is_sign_in_address(&self.requested_url)
    }
}

/// By its address, or by the title that its page gives it.
pub(crate) fn is_challenge_frame(url: &str, title: &str) -> bool {
    let place = url.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    holds_any(CHALLENGE_FRAMES, &place) || holds_any("captcha turnstile", &format!("{place} {}", title.to_lowercase()))
}

pub fn is_sign_in_address(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let names_it = |segment: &str| {
        let words = words(segment);
        let pairs = words.windows(2).map(|pair| pair.concat());
        // A long slug is an article about signing in.
        words.len() <= 3 && words.iter().cloned().chain(pairs).any(|word| listed(SIGN_IN_NAMES, &word))
    };
    let subdomain = url.domain().and_then(|name| name.split('.').next());
    let mut segments = url.path().split('/').chain(url.fragment().unwrap_or_default().split('/')).chain(subdomain);
    segments.any(names_it) || url.path().ends_with("/session/new")
}

/// A page often opens a blank window first, and sends it to the identity provider later.
pub(crate) fn is_sign_in_popup(url: &str) -> bool {
    let is_oauth =
        |url: Url| url.query_pairs().any(|(name, _)| matches!(&*name, "client_id" | "redirect_uri" | "SAMLRequest"));
    url == "about:blank" || is_sign_in_address(url) || Url::parse(url).is_ok_and(is_oauth)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{NeedsUser::*, *};

    #[test]
    fn walls_are_told_from_pages_that_only_resemble_them() {
        let login = json!([{"type": "text"}, {"type": "password"}]);
        let captcha = json!(["https://www.google.com/recaptcha/api2/anchor?k=1"]);
        let (blocked, auth) = (Some(Code::BlockedBySite), Some(Code::AuthRequired));
        let cases = [
            (json!({"status": 403, "headers": [["CF-Mitigated", "challenge"]]}), Some((blocked, Some(HumanCheck)))),
            (json!({"frameUrls": captcha, "textChars": 200}), Some((blocked, Some(HumanCheck)))),
            (
                json!({"status": 503, "fields": [{"type": "hidden", "name": "cf-turnstile-response"}]}),
                Some((blocked, Some(HumanCheck))),
            ),
            (json!({"status": 429}), Some((blocked, None))),
            (json!({"status": 403, "textChars": 90}), Some((blocked, None))),
            (json!({"status": 401}), Some((auth, Some(SignIn)))),
            (
                json!({"finalUrl": "https://a.example/users/sign_in?next=/a", "fields": login, "textChars": 3000}),
                Some((auth, Some(SignIn))),
            ),
            (
                json!({"finalUrl": "https://login.id.example/", "fields": [{"type": "email"}]}),
                Some((auth, Some(SignIn))),
            ),
            (json!({"finalUrl": "https://www.a.example/a/", "fields": login}), Some((None, Some(SignIn)))),
            (
                json!({"requestedUrl": "https://a.example/login", "finalUrl": "https://id.example/sso", "fields": login, "frameUrls": captcha}),
                Some((None, Some(SignIn))),
            ),
            (
                json!({"finalUrl": "https://a.example/how-to-build-a-login-form", "fields": login, "textChars": 2000}),
                None,
            ),
            (json!({"frameUrls": captcha, "textChars": 9000}), None),
            (
                json!({"frameUrls": captcha, "fields": [{"type": "textarea", "name": "comment"}], "textChars": 300}),
                None,
            ),
            (json!({"frameUrls": ["https://www.google.com/recaptcha/api2/anchor?size=invisible"]}), None),
            (json!({"fields": [{"type": "email"}, {"type": "password", "autocomplete": "new-password"}]}), None),
            (json!({"status": 503, "headers": [["server", "cloudflare"]]}), None),
            (json!({"status": 404}), None),
        ];
        for (given, expected) in cases {
            let mut facts =
                json!({"status": 200, "requestedUrl": "https://a.example/a", "finalUrl": "https://a.example/a"});
            facts.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
            let wall = judge(&serde_json::from_value(facts).unwrap());
            assert_eq!(wall.map(|wall| (wall.code, wall.needs_user)), expected, "{given}");
        }
    }
}
