"""What Chromium really renders."""

from array import array

from tests.browser.scripted import FINISH, USAGE, audio, scripted_relay, segment, spoken
from tests.browser.sound import audible, heard, in_awkward_frames, noise, pattern_of, rendered
from tests.browser.waiting import segments, until
from tests.support.processes import wait_until

LONG = "This sentence goes on for a good while, so that there is time to act. " * 30


def test_speech_through_the_relay_is_sample_exact(page):
    assert page.evaluate("say('Hello there. It costs $4.50. Bye.')") == "finished"
    assert heard(page) == pattern_of(*segments(page))
    events = page.evaluate("events")
    assert (events["state"][0], *events["state"][-2:]) == ("loading", "speaking", "idle")
    assert [usage["characters"] for usage in events["usage"]] == [len(text) for text in segments(page)]
    assert events["sentence"] == [
        {"text": "Hello there.", "start": 0, "end": 12},
        {"text": "It costs $4.50.", "start": 13, "end": 28},
        {"text": "Bye.", "start": 29, "end": 33},
    ]


def test_audio_that_comes_in_time_has_no_gap(page, site):
    first, second = noise(66_151, 1), noise(5_000, 2)
    reply = [segment("One."), audio(first[:-3]), audio(first[-3:]), USAGE, *in_awkward_frames("Two.", second), FINISH]
    with scripted_relay(site, reply):
        page.evaluate("say('One. Two.')")
    assert first + second in array("h", rendered(page)).tobytes()


def test_a_sentence_is_announced_when_it_is_heard_not_when_it_arrives(page, site):
    text = "Hi. One is here. Two is here."
    first = [segment(text, "Hi."), audio(noise(22_050, 1)), USAGE]
    second = [segment(text, "One is here.", "Two is here."), audio(noise(44_100, 2)), USAGE]
    page.evaluate("window.times = []; void speaker.on('sentence', () => times.push(speaker.currentTime))")
    with scripted_relay(site, [*first, *second, FINISH]):
        page.evaluate("text => say(text)", text)
    first, second, third = page.evaluate("times")
    assert (first > 0, second > 0.5, third > 0.99) == (True, True, True)


def test_level_and_output_follow_the_speech(page, site):
    page.evaluate("""() => {
        window.levels = [speaker.level];
        window.output = speaker.output;
        speaker.volume = 0.5;
        setInterval(() => levels.push(speaker.level), 20);
    }""")
    with scripted_relay(site, spoken("One.", array("h", [8192] * 24_000).tobytes()), rate=24_000):
        page.evaluate("say('One.')")
    levels = page.evaluate("[...levels, speaker.level]")
    assert (levels[0], levels[-1], 0.25 in levels) == (0, 0, True)
    assert page.evaluate("output === speaker.output && output.context === tap.contexts().at(-1)")


def test_safari_s_audio_session_is_left_alone_so_that_the_microphone_works(page):
    page.evaluate("""() => {
        navigator.audioSession = Object.freeze({ type: "auto" });
        const { play } = HTMLMediaElement.prototype;
        HTMLMediaElement.prototype.play = function () { return play.call(window.media = this); };
        speaker.on("sentence", () => (window.wasPlaying = !media.paused));
    }""")
    assert page.evaluate("say('Hi.')") == "finished"
    assert page.evaluate("speaker.close(), [wasPlaying, media.paused]") == [True, True]


def test_firefox_is_never_asked_for_its_latency(page):
    page.evaluate("""() => {
        window.asked = 0;
        Object.defineProperty(navigator, "userAgent", { value: "Firefox/153.0" });
        Object.defineProperty(AudioContext.prototype, "outputLatency", { get: () => asked++ });
    }""")
    assert page.evaluate("say('Hi.').then((outcome) => [outcome, asked])") == ["finished", 0]


def test_volume_scales_the_samples(page, site):
    with scripted_relay(site, spoken("One.", array("h", [4000, -8000] * 2000).tobytes())):
        page.evaluate("say('One.', speaker.volume = 0.25)")
    assert set(heard(page)) == {1000, -2000}


def test_pause_holds_the_place_and_resume_loses_nothing(page):
    page.evaluate("void speaker.on('sentence', () => speaker.pause()), void (outcome = say('Wait for me, will you?'))")
    until(page, "tap.contexts()[0].state === 'suspended' && speaker.state === 'paused'")
    paused_at = page.evaluate("tap.contexts()[0].currentTime")
    page.click("body")
    page.wait_for_timeout(300)
    assert page.evaluate("[speaker.state, tap.contexts()[0].currentTime]") == ["paused", paused_at]
    assert page.evaluate("speaker.resume(), outcome") == "finished"
    assert heard(page) == pattern_of("Wait for me, will you?")


def test_stop_is_silent_at_once_and_saves_the_rest(page, provider):
    billed = len(provider.stats()["billed"])
    page.evaluate("text => void (outcome = say(text))", LONG)
    until(page, "speaker.currentTime > 0.2")
    state, stopped_at = page.evaluate("speaker.stop(), [speaker.state, tap.contexts()[0].currentTime]")
    assert (state, page.evaluate("outcome")) == ("idle", "stopped")
    assert not audible(page.evaluate("at => tap.settle(0.4).then(() => tap.rendered(at + 0.05))", stopped_at))
    until(page, "wire.at(-1).event === 'close'")
    assert 0 < sum(charge["characters"] for charge in provider.stats()["billed"][billed:]) < len(LONG) / 2


def test_a_second_speak_replaces_the_first(page):
    page.evaluate("text => void (first = say(text))", LONG)
    until(page, "speaker.currentTime > 0.1")
    assert page.evaluate("Promise.all([first, say('Never mind.')])") == ["stopped", "finished"]
    sound, second = heard(page), pattern_of("Never mind.")
    assert sound[-len(second) :] == second
    assert sound[: -len(second)] == pattern_of(*segments(page)[:-1])[: len(sound) - len(second)]


def test_a_signal_aborts(page, site):
    assert page.evaluate("say('Too late.', { signal: AbortSignal.abort() })")["name"] == "AbortError"
    assert not site.ticket_requests
    page.evaluate("text => void (outcome = say(text, { signal: (controller = new AbortController()).signal }))", LONG)
    until(page, "speaker.state === 'speaking'")
    assert page.evaluate("controller.abort(), outcome")["name"] == "AbortError"
    assert page.evaluate("[speaker.state, events.error]") == ["idle", []]


def test_audio_is_unlocked_before_any_await(page):
    assert page.evaluate("speaker.unlock(), tap.contexts().length") == 1
    until(page, "tap.contexts()[0].state === 'running'")
    assert page.evaluate("speaker.close(), outcome = say('Hi.'), tap.contexts().length") == 2
    assert page.evaluate("outcome") == "finished"
    assert page.evaluate("tap.contexts()[0].state") == "closed"


def test_while_sound_is_blocked_it_says_so_and_buys_nothing(tab, site):
    # Any script that the driver runs counts as a click, so the page reports by itself.
    tab.goto(f"{site.url}/?format=pcm&scene=uninvited")
    assert wait_until(lambda: site.reports, 30) == [{"segments": []}]
    tab.mouse.click(5, 5)
    assert tab.evaluate("outcome") == "finished"
    assert heard(tab) == pattern_of("Nobody has clicked yet.")


def test_a_sound_that_starts_late_is_not_overlapped_by_the_next(page):
    page.evaluate("""() => {
        const { prototype } = AudioBufferSourceNode, { start } = prototype;
        prototype.start = function (when) {
            prototype.start = start;
            while (this.context.currentTime < when + 0.02);  // a page that is busy at the wrong moment
            this.start(when);
        };
        outcome = say("The page is about to stall.");
    }""")
    assert page.evaluate("outcome") == "finished"
    assert heard(page) == pattern_of("The page is about to stall.")


def test_it_recovers_from_an_interrupted_context(page):
    page.evaluate("""() => {
        speaker.on("sentence", () => {
            const [context] = tap.contexts();
            context.resume = async () => {};  // as during a phone call
            context.suspend();
        });
        outcome = say("The phone is about to ring.");
    }""")
    until(page, "speaker.state === 'blocked' && events.sentence.length")
    page.evaluate("""() => {
        delete tap.contexts()[0].resume;
        tap.contexts()[0].dispatchEvent(new Event("statechange"));
    }""")
    assert page.evaluate("outcome") == "finished"
    assert heard(page) == pattern_of("The phone is about to ring.")
