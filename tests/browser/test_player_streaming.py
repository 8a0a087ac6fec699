"""<tts-player> on a sentence that is still being spoken."""

import threading

import pytest

from tests.browser.article import Article, create_reading, ferry_lines, spoken
from tests.browser.sound import SECONDS_PER_CHAR
from tests.browser.tabs import ChromiumTab
from tests.browser.website import PAGES, Site
from tests.providers.vendors import VOICE, VendorServer, service_on
from tests.support.processes import Provider, Service
from tests.support.readings import hear

# It takes two seconds to say.
LONG = "The ferry leaves " + "the long grey pier and " * 3 + "the town at nine."
DECODE_BOTH_WAYS = """(async (url) => {
    const { soundsOf } = await import(`${service}/static/reading/mp3.js`);
    const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
    let sent = 0;
    const pull = (stream) => (sent < bytes.length ? stream.enqueue(bytes.slice(sent, (sent += 777))) : stream.close());
    window.fetch = async () => new Response(new ReadableStream({ pull }));
    const pieces = [];
    for await (const { samples } of soundsOf(url, new AbortController().signal)) pieces.push([...samples]);
    const streamed = pieces.flat();
    const whole = (await new OfflineAudioContext(1, 1, 44100).decodeAudioData(bytes.buffer)).getChannelData(0);
    const differences = streamed.map((sample, index) => Math.abs(sample - whole[index]));
    return [pieces.length > 5, streamed.length - whole.length, differences.filter((each) => each > 0.001).length];
})"""


class HesitantServer(VendorServer):
    """It keeps back the end of LONG until `finish` is set."""

    def answer(self, request):
        reply = super().answer(request)
        if request.method == "POST" and request.body["text"] == LONG:
            reply.parts.insert(-1, self.finish)
        return reply


@pytest.fixture(scope="module")
def hesitant_site(tmp_path_factory):
    servers = {"home": HesitantServer(seconds_per_char=SECONDS_PER_CHAR)}
    with service_on(tmp_path_factory.mktemp("hesitant"), servers) as service, Site(service) as site:
        yield site


@pytest.fixture
def finish(hesitant_site):
    """Lets the provider finish LONG."""
    event = hesitant_site.service.provider.finish = threading.Event()
    yield event.set
    event.set()


@pytest.fixture
def article(metered, hesitant_site, finish):
    return Article(ChromiumTab(metered), hesitant_site)


def test_a_sentence_is_heard_before_it_is_stored_and_the_rest_follow(any_tab, hesitant_site, finish):
    article, texts = Article(any_tab, hesitant_site), [LONG, *ferry_lines(2)]
    article.publish(texts, voice=VOICE)
    article.use("play")
    article.until("events.sentence.length")
    assert article.evaluate("player.sentences[0].seconds") is None
    finish()
    article.until("events.ended.length")
    assert article.evaluate("[highlights, events.error]") == [texts, []]


def test_so_is_one_after_a_seek_and_it_makes_sound(article):
    article.publish([*ferry_lines(90), LONG], voice=VOICE)
    article.play_and_pause()
    article.evaluate("(player.play(), player.jump(1000), secondsOfSound = 0)")
    article.until("secondsOfSound > 0.3 && events.sentence.includes(90)")
    assert article.evaluate("player.sentences[90].seconds") is None


@pytest.mark.parametrize(
    ("rate", "seconds_come", "speed"),
    [(0.75, 1, 0.75), (2, 2, 2), (2, 0.4, 1)],
    ids=["slower", "faster", "no faster than its provider"],
)
def test_it_is_played_at_the_listener_s_speed_and_the_same_pitch(article, tab, finish, rate, seconds_come, speed):
    finish()
    mp3 = hear(create_reading(article.site.service, text=LONG, voice=VOICE), "?from=0")
    tab.add_init_script(path=PAGES / "stalled.js")
    article.publish([LONG], voice=VOICE)
    article.evaluate("bytes => stallAfter(bytes)", list(mp3[: int(8000 * seconds_come)]))
    article.evaluate(f"player.playbackRate = {rate}")
    article.use("play")
    article.until("player.state === 'loading' && player.currentTime > 0.3")
    time, seconds, waves = article.evaluate("[player.currentTime, scheduled.seconds, scheduled.waves]")
    assert (time, time / seconds) == (pytest.approx(seconds_come, abs=0.08), pytest.approx(speed, abs=0.01))
    assert waves / seconds == pytest.approx(440, rel=0.1)


def test_decoding_in_pieces_gives_the_samples_of_the_whole(any_tab, site, service):
    reading = create_reading(service, text=ferry_lines(1)[0])
    hear(reading)
    article = Article(any_tab, site)
    article.show(reading["url"])
    assert article.evaluate(f"{DECODE_BOTH_WAYS}('{reading['audio_url']}?from=0')") == [True, 0, 0]


@pytest.mark.parametrize("interruption", ["(player.pause(), player.play())", "player.playbackRate = 1.5"])
def test_it_goes_on_from_the_same_place(article, finish, interruption):
    reading = article.publish([LONG], voice=VOICE)
    article.evaluate(f"""void (window.times = [], setInterval(() => {{
        if (!window.before && player.currentTime > 0.4) window.before = ({interruption}, player.currentTime);
        else if (window.before && player.state === "speaking") times.push(player.currentTime);
    }}, 20))""")
    article.use("play")
    article.until("window.before")
    finish()
    article.until("events.ended.length")
    assert min(article.evaluate("times")) > article.evaluate("before") - 0.06
    assert (article.evaluate("events.sentence"), spoken(reading)) == ([0], [0])


def test_a_provider_that_is_slower_than_playback_is_waited_for_between_sentences(tab, tmp_path):
    with (
        Provider(tmp_path, seconds_per_char=SECONDS_PER_CHAR, pace=0.4) as provider,
        Service(tmp_path, provider) as service,
        Site(service) as site,
    ):
        article = Article(ChromiumTab(tab), site)
        article.publish([LONG, *ferry_lines(1)])
        article.evaluate("void audio.addEventListener('play', () => (window.firstClip ??= audio.src))")
        article.use("play")
        article.until("events.ended.length")
    assert "from=1" not in article.evaluate("firstClip")  # the first sentence was given up, and ended as a clip
    assert sum("audio.mp3" in url for url in article.evaluate("asked")) == 1
    assert article.evaluate("events.sentence") == [0, 1]
