"""The admin page, used as an operator would."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.browser.waiting import until
from tests.integration.calls import tts
from tests.providers.vendors import VOICE, VendorServer, service_on
from tests.support.processes import Service, http, wait_until
from ticketsvc.protocol.limits import TEST_VOICE

TOKEN = "canary-admin-token-0123456789abcdef"
MARKUP = "<img src=x onerror=alert(1)>" + "w" * 150


@pytest.fixture(scope="module")
def service(tmp_path_factory, provider):
    with Service(tmp_path_factory.mktemp("admin"), provider, ADMIN_TOKEN=TOKEN, PRICE_PER_MILLION_UNITS=10_000) as it:
        yield it


def sign_in(tab, service, token=TOKEN):
    tab.goto(f"{service.url}/admin")
    tab.get_by_label("Admin token").fill(token)
    tab.keyboard.press("Enter")


def confirm(tab, button):
    tab.get_by_role("dialog").get_by_role("button", name=button, exact=True).click()


def make_reading(service, token=None, **fields):
    return service.request("POST", "/v1/readings", token, json={"voice": TEST_VOICE} | fields).raise_for_status().json()


def end_subject(tab, verb, subject, app):
    tab.get_by_role("dialog").get_by_role("textbox", name="Subject").fill(subject)
    tab.get_by_role("dialog").get_by_label("App").select_option(app)
    confirm(tab, verb)


def test_a_wrong_token_is_explained_and_a_pasted_one_works(tab, service):
    for token in "wrong", "“wrong”":
        sign_in(tab, service, token)
        expect(tab.get_by_role("alert")).to_contain_text("not the admin token")
    sign_in(tab, service, f" {TOKEN} ")
    expect(tab.get_by_text("This instance only")).to_be_visible()
    assert tab.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [0, 0, ""]


def test_a_key_and_its_budget_from_start_to_end(tab, service):
    sign_in(tab, service)
    tab.get_by_role("button", name="New key").click()
    tab.get_by_role("dialog").get_by_label("App").fill("blog")
    confirm(tab, "Make key")
    key = tab.get_by_role("dialog").get_by_role("textbox", name="Key").input_value()
    tab.keyboard.press("Escape")
    assert tts(service, key, text="x" * 90).status_code == 200

    tab.get_by_role("button", name="Set budgets of blog").click()
    tab.get_by_label("Characters a day").fill("lots")
    confirm(tab, "Save")
    expect(tab.get_by_role("dialog")).to_contain_text("must be a whole number")
    tab.get_by_label("Characters a day").fill("100")
    tab.get_by_label("Characters a month").fill("90")
    confirm(tab, "Save")
    expect(tab.locator("#apps")).to_contain_text(re.compile("90% of 100 a day.*100% of 90 a month"))
    alerts = ["blog has spent 90% of its daily budget.", "blog has spent all of its monthly budget."]
    expect(tab.locator("#budget-alerts p")).to_have_text(alerts)
    assert tts(service, key, text="z").json()["period"] == "month"
    tab.get_by_role("combobox", name="App", exact=True).select_option("blog")
    expect(tab.locator("#chart")).to_contain_text("Budget 100")
    expect(tab.locator("#chart-day")).to_contain_text("blog 90")

    tab.get_by_role("button", name=f"Revoke key {key.split('_')[1]}").click()
    confirm(tab, "Revoke")
    expect(tab.locator("#keys")).not_to_contain_text("blog")
    assert tts(service, key).status_code == 401


def test_what_users_wrote_stays_text_fits_a_phone_and_can_be_revoked(tab, service):
    tts(service, service.issue(subject=MARKUP)["ticket"], text="y" * 100)
    unused = service.issue(subject=MARKUP)["ticket"]
    reading = make_reading(service, text="Hi.", title=MARKUP)
    tab.set_viewport_size({"width": 360, "height": 740})
    sign_in(tab, service)
    expect(tab.locator("#subjects")).to_contain_text(f"{MARKUP}shop · $0.50")
    expect(tab.locator("#readings")).to_contain_text(MARKUP)
    assert tab.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [360, 1]

    for verb, target in ("Revoke", f"{MARKUP} of shop"), ("Delete", f"reading {MARKUP}"):
        tab.get_by_role("button", name=f"{verb} {target}").click()
        confirm(tab, verb)
        expect(tab.get_by_role("dialog")).to_be_hidden()
    assert (tts(service, unused).status_code, http.get(reading["url"]).status_code) == (401, 404)


def test_the_page_says_when_its_figures_are_stale_and_recovers(tab, service):
    sign_in(tab, service)
    expect(tab.locator("#dashboard")).to_be_visible()
    tab.context.set_offline(True)
    expect(tab.locator("#problem")).to_contain_text("out of date")
    tab.context.set_offline(False)
    expect(tab.locator("#problem")).to_be_hidden()


def test_ending_a_subject_says_what_there_was_of_it(tab, service):
    service.cli("keys", "create", "another")
    tts(service, service.issue(subject="Ada")["ticket"], text="Ada speaks.").raise_for_status()
    make_reading(service, text="Ada reads.", subject="Ada")
    sign_in(tab, service)
    dialog = tab.get_by_role("dialog")
    tab.get_by_role("button", name="Revoke a subject").click()
    expect(dialog.get_by_label("App")).to_have_value("")
    end_subject(tab, "Revoke", "ada", "shop")
    expect(dialog).to_contain_text(re.compile("Nothing was found.*Check its spelling"))
    end_subject(tab, "Revoke", "Ada", "another")
    expect(dialog).to_contain_text(re.compile("Nothing was found.*It has spoken in shop"))
    end_subject(tab, "Revoke", "Ada", "shop")
    expect(tab.locator("#outcome")).to_contain_text("Revoked Ada of shop. That ended its tickets, 1 reading and 0")

    spent = service.usage()["characters"]
    tab.get_by_role("button", name="Erase a subject").click()
    end_subject(tab, "Erase", "Ada", "shop")
    expect(tab.locator("#outcome")).to_contain_text("Erased Ada of shop")
    expect(tab.locator("#subjects")).not_to_contain_text("Ada")
    assert service.usage()["characters"] == spent


def test_a_slow_action_offers_no_cancel_and_its_reply_leaves_the_next_dialog_alone(tab, service):
    held, dialog = [], tab.get_by_role("dialog")
    tab.route("**/admin/set-budgets", lambda route: held.append(route))
    sign_in(tab, service)
    for number, (budget, outcome) in enumerate([("unlimited", "are saved"), ("lots", "must be a whole number")]):
        tab.get_by_role("button", name="Set budgets of shop").click()
        tab.get_by_label("Characters a day").fill(budget)
        confirm(tab, "Save")
        expect(dialog).to_contain_text("Closing this won't undo it")
        expect(dialog.get_by_role("button")).to_have_text(["Close", "Save"])
        confirm(tab, "Close")
        expect(tab.locator("#outcome")).to_contain_text("Budgets of shop · Sent, and waiting for the answer.")
        tab.get_by_role("button", name="New key").click()
        held[number].continue_()
        expect(tab.locator("#outcome")).to_contain_text(outcome)
        expect(dialog.get_by_role("button", name="Make key")).to_be_enabled()
        expect(dialog).not_to_contain_text(outcome)
        confirm(tab, "Cancel")


def test_a_proxy_s_timeout_is_not_taken_for_a_refusal(tab, service):
    tab.route("**/admin/set-budgets", lambda route: route.fulfill(status=504, body="Gateway Timeout"))
    sign_in(tab, service)
    tab.get_by_role("button", name="Set budgets of shop").click()
    confirm(tab, "Save")
    expect(tab.get_by_role("dialog")).to_contain_text("HTTP 504, so this may or may not have been done.")


def test_a_long_list_says_that_there_is_more(tab, service):
    for number in range(52):
        tts(service, service.issue(subject=f"user-{number}")["ticket"], text=f"Hi {number}.").raise_for_status()
    sign_in(tab, service)
    expect(tab.locator("#subjects li")).to_have_count(5)
    tab.get_by_role("button", name="Show 45 more").click()
    expect(tab.locator("#subjects li")).to_have_count(50)
    expect(tab.get_by_text("More have spent less")).to_be_visible()


def test_on_a_phone_any_day_can_be_read(tab, service):
    tab.set_viewport_size({"width": 360, "height": 740})
    sign_in(tab, service)
    with tab.expect_response("**/spending?days=90") as reply:
        tab.get_by_role("radio", name="90 days").check()
    dates = [f"{int(day[-2:])} " for day in reply.value.json()["days"]]
    expect(tab.locator(".bar")).to_have_count(90)
    tab.locator(".plot").click(position={"x": tab.locator(".plot").bounding_box()["width"] * 40.5 / 90, "y": 40})
    for button, index in ("The day after", 41), ("The day before", 40), ("The day before", 39):
        tab.get_by_role("button", name=button).click()
        expect(tab.locator("#chart-day")).to_have_text(re.compile(f"^{dates[index]}"))


def test_readings_are_found_sorted_and_paged_with_what_each_cost(tab, service):
    readings = [make_reading(service, text=f"Story {n}.\n\nThe end.", name=f"tale-{n}") for n in range(12)]
    for _ in range(2):
        http.get(readings[0]["audio_url"], follow_redirects=True).raise_for_status()
    http.post(f"{readings[1]['url']}/reports", json={"event": "play"}).raise_for_status()
    wait_until(lambda: service.request("GET", f"/v1/readings/{readings[1]['id']}").json()["plays"], 30)
    sign_in(tab, service)
    names = tab.locator("#readings bdi")
    tab.get_by_label("Find a reading").fill("no such tale")
    expect(tab.get_by_text("No reading matches.")).to_be_visible()
    tab.get_by_label("Find a reading").fill("")
    expect(names).to_have_text([f"tale-{n}" for n in range(11, 1, -1)])
    tab.get_by_role("button", name="Next").click()
    expect(names.first).to_have_text("tale-1")
    tab.get_by_role("radio", name="Most paid").check()
    expect(tab.locator("#readings tr").first).to_contain_text(re.compile(r"tale-0.*Ready00(\d+)\1≈ \$0\.\d\d"))
    tab.get_by_role("radio", name="Most played").check()
    expect(tab.locator("#readings tr").first).to_contain_text(re.compile("tale-1shop[A-Za-z]+10"))
    expect(tab.get_by_role("button", name="Previous")).to_be_disabled()


def test_one_listener_of_a_reading_counts_once(tab, launch):
    service = launch(ADMIN_TOKEN=TOKEN)
    sign_in(tab, service)
    listener = tab.context.new_page()
    Playground(listener, service, app_key=service.key, view="article").listen("One sentence is here. " * 30)
    for seconds in 0.2, 2.5:
        until(listener, f"document.querySelector('tts-player')?.currentTime > {seconds}")
        expect(tab.locator("#listener-count")).to_have_text("1")


def test_a_pronunciation_is_tried_aloud_saved_changed_and_removed(tab, service):
    def entries():
        return service.request("GET", "/v1/pronunciations").json()["entries"]

    service.request("PUT", "/v1/pronunciations", json={"entries": [{"text": "SQL", "say": "sequel"}]})
    tab.add_init_script("""const { play } = HTMLMediaElement.prototype;
        HTMLMediaElement.prototype.play = function () { return play.call((window.audio = this)); };""")
    sign_in(tab, service)
    dialog, before = tab.get_by_role("dialog"), service.usage(subject="admin")["characters"]
    tab.get_by_label("App of the pronunciations").select_option("shop")
    tab.get_by_role("button", name="Add a pronunciation").click()
    dialog.get_by_label("Written as").fill("Nginx")
    dialog.get_by_label("Said as").fill("engine ex")
    dialog.get_by_label("Voice to try").fill("nobody/x")
    confirm(tab, "Hear as said")
    expect(dialog).to_contain_text("a provider that this service doesn't have")
    dialog.get_by_label("Voice to try").fill("")
    confirm(tab, "Hear as said")
    until(tab, "window.audio?.currentTime > 0")
    assert (service.usage(subject="admin")["characters"] - before, len(entries())) == (len("engine ex"), 1)
    confirm(tab, "Save")

    tab.get_by_role("button", name="Edit Nginx").click()
    dialog.get_by_label("Written as").fill("SQL")
    confirm(tab, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("SQL")
    dialog.get_by_label("Written as").fill("nginx")
    confirm(tab, "Save")
    tab.get_by_role("button", name="Remove SQL").click()
    confirm(tab, "Remove")
    expect(tab.locator("#pronunciations bdi")).to_have_text(["nginx"])
    assert [(entry["text"], entry["say"]) for entry in entries()] == [("nginx", "engine ex")]


def test_each_provider_has_its_lanes_faults_and_price_and_a_stand_in_is_announced(tab, tmp_path):
    servers = {"home": VendorServer("fish"), "spare": VendorServer("openai")}
    settings = {"ADMIN_TOKEN": TOKEN, "VOICE_ALIASES": f"narrator={VOICE}|spare/anna", "HOME_PRICE": 20_000}
    with service_on(tmp_path, servers, **settings) as service:
        tts(service, service.key, text="Été.", reference_id="narrator").raise_for_status()
        servers["home"].is_down = True
        tts(service, service.key, text="Hello.", reference_id="narrator").raise_for_status()
        sign_in(tab, service)
        expect(tab.locator("#provider-alerts")).to_contain_text(re.compile("home is down.*spare is speaking in place"))
        expect(tab.locator("#lanes h3")).to_contain_text(["Lanes of home", "Lanes of spare"])
        expect(tab.locator("#faults")).to_contain_text(re.compile("503.*home"))
        spent = ["6 bytes at $20,000.00 a million$0.12", "6 characters, with no price set"]
        expect(tab.locator("#providers li")).to_contain_text(spent)
        expect(tab.locator("#spent-detail")).to_contain_text("No price for spare")
