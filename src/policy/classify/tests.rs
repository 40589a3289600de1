use serde_json::{Value, json};

use super::*;
use crate::{
    config::GateClass::*,
    policy::writes::{Channel, Write},
};

fn class(facts: &Value) -> Option<GateClass> {
    let mut facts: ActionFacts = serde_json::from_value(facts.clone()).unwrap();
    if facts.role.is_empty() {
        facts.role = "button".into();
    }
    if facts.page_url.is_empty() {
        facts.page_url = "https://app.example/home".into();
    }
    action(&facts).map(|finding| finding.class)
}

#[test]
fn buttons_are_judged_by_their_labels() {
    let cases = [
        (
            Some(PaymentForm),
            "Pay now|PLACE ORDER|Confirm & pay|Buy now – $12|Subscribe for €5/month|Jetzt zahlungspflichtig bestellen|\
            Passer la commande|Finalizar compra|Acquista ora|Nu betalen|Kupuję i płacę|Оплатить 500 ₽|SATIN AL|注文を確定する|立即支付|결제하기|ادفع الآن|अभी खरीदें",
        ),
        (
            Some(DestructiveSubmit),
            "Delete|🗑 Delete Anvil|Yes, delete it|No, delete it|Show more\nDelete|Permanently remove|Bulk delete|De\u{200b}lete|Ｄｅｌｅｔｅ|Cancel subscription|\
            Close my account|Konto endgültig löschen|Supprimer|Eliminar cuenta|Excluir|Usuń konto|Удалить|HESABI SİL|アカウントを削除する|删除账户|계정 삭제|حَذف|खाता हटाएं",
        ),
        (
            Some(BroadcastSubmit),
            "Send|Post|Save and publish|Post comment|Nachricht senden|Envoyer|Wyślij|Gönder|送信|发送|보내기|إرسال|भेजें",
        ),
        (
            Some(LegalAssent),
            "I agree to the terms|Accept Terms of Service|I agree|Ich akzeptiere die AGB|利用規約に同意する|Sign contract",
        ),
        (
            None,
            "Save|Next|Cancel|No|Don't delete|No, don't delete|Remove filter: Red|Nicht löschen|削除しない|Blog post|Post title|Order history|Sort order|Payments|PayPal|Pay stubs|\
            Sender|Deleted items|How to delete a file|Can I cancel my order?|Remove filter|Filter entfernen|Remove from cart|Accept|Accept all cookies|\
            I accept cookies|I do not agree to the terms|Terms and conditions|Sign in|Subscribe|Reply|Add to cart|Silver|削除済み|购买记录|결제 내역|",
        ),
    ];
    for (expected, labels) in cases {
        for label in labels.split('|') {
            assert_eq!(class(&json!({"label": label})), expected, "{label}");
        }
    }
}

#[test]
fn targets_are_judged_by_their_form_link_and_surroundings() {
    let link = |label, href| json!({"role": "link", "label": label, "href": href});
    let submit = |label, method, path: &str, fields: Value| json!({"label": label, "submits": true, "form": {"method": method, "action": format!("https://app.example{path}"), "fields": fields}});
    let asked = |label, dialog| json!({"label": label, "dialog": dialog});
    let enter = |label, form: Value| json!({"kind": "enter", "role": "textbox", "label": label, "submits": !form.is_null(), "form": form});
    let cookies = "We use cookies. By accepting you agree to our terms. You can delete them at any time.";
    let cases = [
        (link("Delete", "javascript:void(0)"), Some(DestructiveSubmit)),
        (link("Delete", "https://app.example/home#"), Some(DestructiveSubmit)),
        (link("Bin", "/post.php?action=trash&_wpnonce=1"), Some(DestructiveSubmit)),
        (json!({"role": "link", "label": "x", "href": "/posts/1", "method": "delete"}), Some(DestructiveSubmit)),
        (link("Delete", "/users/1/delete/"), None),
        (link("Delete a file", "#delete-a-file"), None),
        (link("Buy now", "/checkout"), None),
        (json!({"label": "Yes, I’m sure", "heading": "Delete user"}), Some(DestructiveSubmit)),
        (json!({"label": "OK", "heading": "How to delete a file"}), None),
        (json!({"label": "Confirm", "pageUrl": "https://app.example/checkout/review"}), Some(PaymentForm)),
        (asked("OK", "Notice\nDo you really want to remove Ann?"), Some(DestructiveSubmit)),
        (asked("Continue", "Careful. This cannot be undone."), Some(DestructiveSubmit)),
        (asked("はい", "この項目を削除しますか？"), Some(DestructiveSubmit)),
        (asked("Confirm", "Your card will be charged $20."), Some(PaymentForm)),
        (asked("Accept", "We have updated our Terms of Service."), Some(LegalAssent)),
        (asked("No, take me back", "Delete Ann?"), None),
        (asked("Cancel", "Delete Ann?"), None),
        (asked("OK", "Item deleted. We will send you an email."), None),
        (asked("Accept", cookies), None),
        (asked("I agree", cookies), None),
        (json!({"role": "tab", "label": "Delete account"}), None),
        (json!({"role": "checkbox", "label": "I agree to the terms"}), Some(LegalAssent)),
        (json!({"kind": "key", "key": "Space", "label": "Delete"}), Some(DestructiveSubmit)),
        (json!({"kind": "key", "key": "Tab", "label": "Delete"}), None),
        (submit("Enviar", "get", "/search", json!([{"type": "search", "filled": true}])), None),
        (submit("Join", "get", "/", json!([{"type": "email", "filled": true}])), Some(FormSubmit)),
        (submit("Save", "post", "/posts/how-to-delete-a-file", json!([])), Some(FormSubmit)),
        (submit("Save", "post", "/admin/shop/order/7/change/", json!([])), Some(FormSubmit)),
        (submit("Cancel", "post", "/users/1/delete/", json!([])), Some(DestructiveSubmit)),
        (submit("Cancel", "dialog", "/users/1/delete/", json!([])), None),
        (
            submit("Go", "post", "/", json!([{"type": "hidden", "name": "_method", "value": "DELETE"}])),
            Some(DestructiveSubmit),
        ),
        (submit("Search", "get", "/", json!([{"type": "password"}])), Some(CredentialSubmit)),
        (submit("Next", "post", "/", json!([{"type": "text", "autocomplete": "cc-number"}])), Some(PaymentForm)),
        (
            submit("Next", "post", "/", json!([{"type": "checkbox", "label": "I accept the Terms", "checked": true}])),
            Some(LegalAssent),
        ),
        (submit("Comment", "post", "/", json!([])), Some(BroadcastSubmit)),
        (
            json!({"label": "Log in", "form": {"fields": [{"type": "password", "filled": true}]}}),
            Some(CredentialSubmit),
        ),
        (json!({"label": "Show password", "form": {"fields": [{"type": "password", "filled": true}]}}), None),
        (enter("Amount", json!({"method": "post", "submitLabel": "Pay"})), Some(PaymentForm)),
        (enter("Send to", json!({"method": "get", "submitLabel": "Look up"})), None),
        (enter("Type a message", Value::Null), Some(BroadcastSubmit)),
        (enter("What needs to be done?", Value::Null), None),
    ];
    for (facts, expected) in cases {
        assert_eq!(class(&facts), expected, "{facts}");
    }
}

#[test]
fn a_deletion_is_known_by_its_address_its_command_or_its_page() {
    let link = |href| class(&json!({ "role": "link", "label": "Delete user", "href": href }));
    assert_eq!(
        [link("/user/5/delete"), link("/user/5/delete/"), link("/user/5")],
        [Some(DestructiveSubmit), None, None]
    );
    let posting =
        |action| json!({ "method": "post", "fields": [{ "type": "hidden", "name": "action", "value": action }] });
    let submit = |action| class(&json!({ "label": "Go", "submits": true, "form": posting(action) }));
    assert_eq!([submit("delete_selected"), submit("delete-post")], [Some(DestructiveSubmit); 2]);
    assert_eq!([submit("remove_filter"), submit("export_selected")], [Some(FormSubmit); 2]);
    assert_eq!(
        class(&json!({ "label": "Yes", "heading": "Objects", "title": "Delete users" })),
        Some(DestructiveSubmit)
    );
}

/// `line` is the method, the URL, and then a resource type or a header.
fn with_request<T>(line: &str, body: &str, judge: impl Fn(&RequestFacts) -> T) -> T {
    let parts: Vec<_> = line.splitn(3, ' ').collect();
    let page_url: url::Url = "https://www.shop.example/".parse().unwrap();
    let extra = parts.get(2).copied().unwrap_or("fetch");
    let headers: Vec<_> =
        extra.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned())).into_iter().collect();
    let (url, passwords) = (page_url.join(parts[1]).unwrap(), ["typed pass!".to_owned()]);
    let (method, body) = (parts[0], body.as_bytes());
    judge(&RequestFacts {
        method,
        url: &url,
        resource_type: extra,
        headers: &headers,
        body,
        page_url: &page_url,
        passwords: &passwords,
        cards: &[],
        is_typing: false,
    })
}

#[test]
fn requests_are_judged_by_what_they_send() {
    let multipart = "--b\r\nContent-Disposition: form-data; name=\"user[password]\"\r\n\r\nx1\r\n--b--";
    let cases = [
        ("GET /users/1/delete", "", Some(DestructiveSubmit)),
        (
            "POST /api/save",
            r#"{"query":"red {shoes}","showPassword":true,"orderId":"4111111111111111","x":0.4111111111111111}"#,
            Some(FormSubmit),
        ),
        ("PATCH /api/orders/7", "{}", Some(FormSubmit)),
        ("POST /cart/remove", "id=1", Some(FormSubmit)),
        ("DELETE /api/items/1", "", Some(DestructiveSubmit)),
        ("POST /api/items/1 X-HTTP-Method-Override: DELETE", "", Some(DestructiveSubmit)),
        ("POST /items/1", "_method=delete", Some(DestructiveSubmit)),
        ("POST /api/deleteUser.php", "", Some(DestructiveSubmit)),
        ("POST /items/12/delete ping", "", Some(DestructiveSubmit)),
        ("POST /api/v1/orders", "{}", Some(PaymentForm)),
        ("POST /x", r#"{"a":[{"n":"4111 1111 1111 1111"}]}"#, Some(PaymentForm)),
        ("POST /x", "n=4111111111111112", Some(FormSubmit)),
        ("POST /x", "u=ann&new_password1=x1", Some(CredentialSubmit)),
        ("POST /x", "a=typed+pass%21", Some(CredentialSubmit)),
        ("POST /x Content-Type: multipart/form-data; boundary=b", multipart, Some(CredentialSubmit)),
        (
            "POST /graphql",
            r#"{"query":"query Q($a: X = {b: 1}) { mutation(s: \"} mutation {\") { id } } # mutation"}"#,
            None,
        ),
        ("POST /graphql", r#"{"operationName":"GetCart","extensions":{}}"#, None),
        (
            "POST /graphql",
            r#"[{"query":"{ a }"},{"query":"fragment F on A { b } mutation { rename { id } }"}]"#,
            Some(FormSubmit),
        ),
        (
            "POST /graphql Content-Type: application/graphql",
            "mutation M { deleteUser(id: 1) { id } }",
            Some(DestructiveSubmit),
        ),
        ("POST /log ping", r#"{"clicked":"delete"}"#, None),
        ("POST /run", "sql=DELETE+FROM+a+WHERE+id%3D2", Some(DestructiveSubmit)),
        ("POST https://region1.google-analytics.com/g/x", "cid=4111111111111111", None),
        ("POST https://other.example/collect", "{}", None),
        ("POST https://other.example/collect", r#"{"v":"typed pass!"}"#, Some(CredentialSubmit)),
        ("POST https://other.example/api/events", "{}", Some(FormSubmit)),
        ("POST https://api.shop.example/orders/7/collect", "{}", Some(FormSubmit)),
    ];
    for (line, body, expected) in cases {
        let found =
            if let Nature::Change(finding) = with_request(line, body, nature_of) { Some(finding.class) } else { None };
        assert_eq!(found, expected, "{line} {body}");
    }
}

#[test]
fn what_only_reads_or_reports_is_told_from_what_may_change() {
    let lookups = [
        ("POST /?_task=mail&_action=autocomplete", "_search=ann"),
        ("POST /index.php?route=/config/get", "key=Console"),
        ("POST /index.php?route=/lint", "sql_query=DELETE+FROM+a"),
        ("POST /issues/preview", "text=a"),
        ("POST /logs/_search", "{}"),
        ("POST /api/users.list", "{}"),
        ("POST /rpc", r#"{"method":"getBalance"}"#),
        ("POST /pkg.Shop/ListItems", "{}"),
        ("POST /db/query", r#"{"sql":"select 1"}"#),
    ];
    let upkeep = [("POST /ajax.php", "action=heartbeat"), ("POST /api/track", "{}"), ("POST /telemetry/batch", "{}")];
    let changes = [
        ("POST /index.php?route=/config/set", "key=a"),
        ("POST /ajax.php", "action=heartbeat&data[autosave][title]=a"),
        ("POST /db/query", r#"{"sql":"UPDATE a SET b = 1"}"#),
        ("POST /search?action=subscribe", "q=a"),
        ("POST /saved/search", "q=a"),
        ("PUT /search", "q=a"),
        ("POST /list_items", "a=1"),
        ("POST /todo/list", "a=1"),
        ("POST /api/getOrCreateUser", "{}"),
        ("POST /hooks/3/ping", ""),
        ("POST /poll", "choice=2"),
        ("POST /playlists/7/track", "{}"),
        ("POST /analytics/reports", "{}"),
        ("POST /events", "{}"),
        ("POST /settings ping", "limit=9"),
    ];
    let nature = |(line, body): (&str, &str)| with_request(line, body, nature_of);
    lookups.into_iter().for_each(|case| assert_eq!(nature(case), Nature::Lookup, "{case:?}"));
    upkeep.into_iter().for_each(|case| assert_eq!(nature(case), Nature::Upkeep, "{case:?}"));
    changes.into_iter().for_each(|case| assert!(matches!(nature(case), Nature::Change(_)), "{case:?}"));
}

#[test]
fn a_link_that_acts_is_told_from_one_that_leads_somewhere() {
    let cases = [
        (
            Some(DestructiveSubmit),
            "/users/7/delete /delete/7 /delete_user.php?id=7 /post.php?action=trash&_wpnonce=a1 /c.php?action=trashcomment&_wpnonce=a1 \
            /course.php?delete=5&sesskey=a1",
        ),
        (
            Some(FormSubmit),
            "/index.php?action=rollback&token=a1 /plugins.php?action=activate&_wpnonce=a1 /cart/remove/7",
        ),
        (
            None,
            "/docs/Map/delete /questions/12/delete-a-branch /users/7/delete/ /projects/5/trash /wiki?title=A&action=delete \
            /login?token=a1 /reset-password?token=a1 /files/7/download?token=a1 /icons/delete.png?token=a1 /menu?authenticity_token=a1 \
            /search?q=drop+table+users",
        ),
    ];
    for (expected, paths) in cases {
        for path in paths.split_whitespace() {
            let url = format!("https://app.example{path}").parse().unwrap();
            assert_eq!(link(&url).map(|finding| finding.class), expected, "{path}");
        }
    }
}

fn nature_of(facts: &RequestFacts) -> Nature {
    Write::new(facts, Channel::Request).nature
}
