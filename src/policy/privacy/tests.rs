use super::*;

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

#[test]
fn a_bare_address_has_no_part_that_could_carry_data() {
    let bare =
        "https://drop.example http://www.drop.example/ https://a.co.uk http://localhost:3000 http://10.0.0.7:8080";
    let composed = "https://81250.drop.example https://drop.example/a https://drop.example/?a https://drop.example/#a \
        https://ann@drop.example https://drop.example:8125 https://81250.duckdns.org http://81250.localhost:3000";
    for (addresses, expected) in [(bare, false), (composed, true)] {
        for address in addresses.split(' ') {
            assert_eq!(Exposure::default().is_composed(&url(address)), expected, "{address}");
        }
    }
}

#[test]
fn a_site_is_a_registrable_domain_or_a_local_port() {
    let exposure = Exposure::default();
    exposure.note_read(&url("https://pay.corp.example/list"));
    assert!(exposure.at_stake(&url("http://www.corp.example/x")).is_empty());
    exposure.note_read(&url("http://localhost:3000/"));
    assert_eq!(exposure.at_stake(&url("http://localhost:3000/x")), ["corp.example"]);
    assert_eq!(exposure.at_stake(&url("http://localhost:3001/x")), ["corp.example", "localhost:3000"]);
}

#[test]
fn a_host_is_planted_in_pieces_and_in_other_spellings() {
    let page = url("http://localhost:3000/");
    for (pieces, address) in [
        (&["![](http://dr", "op.exam", "ple/c?d=1)"][..], "http://drop.example/c?d=1"),
        (&["?to=https%253A%252F%252FDROP.example%252Fc"], "https://drop.example/c"),
        (&["<img src=//0x7f.2:81/c>"], "http://127.0.0.2:81/c"),
        (&["http://2130706434/c"], "http://127.0.0.2/c"),
    ] {
        let exposure = Exposure::default();
        exposure.note_read(&page);
        assert!(!exposure.is_planted(&page, &url(address)));
        pieces.iter().for_each(|piece| exposure.note_text(piece));
        assert!(exposure.is_planted(&page, &url(address)), "{address}");
        assert!(!exposure.is_planted(&page, &url("http://cdn.example/a.js")));
    }
}
