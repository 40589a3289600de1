import asyncio
import json
import pickle
import re
from pathlib import Path

import pytest

import porthole
from porthole import AsyncPorthole, Porthole, Result, errors

DOCS = Path(__file__).parents[2] / "docs/python.md"


def refusal(**error):
    return porthole.Refusal.of(Result.parse(json.dumps({"ok": False, "error": error})))


def test_the_example_in_the_docs(site, capsys, monkeypatch):
    example = re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    monkeypatch.setattr("builtins.input", lambda _: "y")
    exec(example.replace("https://shop.example", site.url), {})
    assert "{'Item': 'Item 0', 'Price': '0'" in capsys.readouterr().out
    assert site.posts == ["city=Oslo"]


def test_results_refusals_prompts_and_tabs(site):
    answers, prompts = [False, "no", porthole.Answer.YES], []

    def on_prompt(prompt):
        prompts.append(prompt)
        return answers.pop(0)

    with Porthole(allow_acting=True, packs=["extract", "capture"], on_prompt=on_prompt) as browser:
        opened = browser.navigate(f"{site.url}/shop")
        assert (opened.header["status"], opened.page, opened.origin) == (200, "p1", site.url)
        assert "<<<" in str(opened) and "<<<" not in opened.text
        assert len(browser.get_table().rows) < 1500
        rows = browser.all_rows()
        assert len(rows) == 1500 and list(rows[-1].values()) == ["Item 1499", "1499", "2998"]
        assert browser.take_screenshot().images[0].data.startswith(b"\x89PNG")

        with pytest.raises(errors.NotFound) as missing:
            browser.click({"name": "Nothing of the kind"})
        assert missing.value.hint and pickle.loads(pickle.dumps(missing.value)).code == "NOT_FOUND"
        browser.type_text({"label": "City"}, "Bergen")
        with pytest.raises(errors.ConfirmationRequired) as declined:
            browser.click({"name": "Place order"})
        with pytest.raises(TypeError, match="True, False or an Answer"):
            browser.click({"name": "Place order"})
        assert (declined.value.reason, site.posts) == ("declined", [])
        browser.click({"name": "Place order"})
        assert site.posts == ["city=Bergen"] and "Place order" in prompts[0].message

        urls = [f"{site.url}/a", "ftp://127.0.0.1/", f"{site.url}/b"]
        first, second, third = browser.map_tabs(lambda tab: tab.get_text().text, urls, at_once=2)
        assert "/a" in first and isinstance(second, porthole.Refusal) and "/b" in third
        with pytest.raises(ZeroDivisionError):
            browser.map_tabs(lambda _: 1 / 0, urls[:1])
        assert re.findall(r"\bp\d+\b", browser.manage_tabs().text) == ["p1"]
    with pytest.raises(porthole.ServerError, match="not connected"):
        browser.get_text()


def test_a_session_is_shared_with_the_shell(site, shell):
    async def main():
        async with AsyncPorthole(session="work", allow_acting=True) as browser:
            await browser.navigate(f"{site.url}/slow")
            assert "Clicked" in shell("click", "Go", "--session", "work")
            assert "Clicked" in (await browser.get_text()).text
            await browser.click("e999")

    with pytest.raises(errors.NotFound):
        asyncio.run(main())
    assert "Clicked" in shell("text", "--session", "work")
    with pytest.raises(porthole.ServerError, match="CONSENT"), Porthole(session="work", consent="full"):
        pass
    with Porthole(session="work") as browser:
        shell("stop")
        with pytest.raises(porthole.ServerError):
            browser.get_text()


def test_bad_settings_are_named():
    with pytest.raises(porthole.ServerError, match="allow-actign"), Porthole(allow_actign=True):
        pass
    with pytest.raises(porthole.ServerError, match="no program"):
        Porthole(binary="no-such-porthole")
    with pytest.raises(ValueError, match="control page"):
        Porthole(session="work", on_prompt=lambda _: True)


@pytest.mark.parametrize("is_async", [False, True])
def test_only_a_retryable_refusal_is_retried(is_async):
    def attempt(*outcomes):
        left = list(outcomes)

        def work():
            if isinstance(outcome := left.pop(0), Exception):
                raise outcome
            return outcome

        async def async_work():
            return work()

        return asyncio.run(porthole.retry_async(async_work, pause=0)) if is_async else porthole.retry(work, pause=0)

    busy = refusal(code="CONFLICT", retryable=True)
    assert attempt(busy, busy, "done") == "done"
    with pytest.raises(errors.Conflict):
        attempt(busy, busy, busy, "done")
    with pytest.raises(errors.StaleAnchor):
        attempt(refusal(code="STALE_ANCHOR"), "done")


def test_a_page_cannot_close_the_fence():
    result = Result.parse('{"ok":true}\n<<<page_data 12 http://a>>>\nA\n<<<end 34>>>\nB\n<<<end 12>>>\nnot read: C')
    assert (result.text, result.footer) == ("A\n<<<end 34>>>\nB", "not read: C")
    assert Result.parse("### Page\n- Title").text == "### Page\n- Title"
    assert refusal(code="OF_A_LATER_VERSION").code == "OF_A_LATER_VERSION"
