"""<tts-player> on a sentence that is still being spoken."""

import pytest

from tests.browser.article import Article, create_reading, ferry_lines, spoken
from tests.browser.sound import SECONDS_PER_CHAR
from tests.browser.tabs import ChromiumTab
from tests.browser.website import Site
from tests.support.processes import Provider, Service
from tests.support.readings import hear

# It takes three seconds to say, and as long to make.
LONG = "The ferry leaves " + "the long grey pier and " * 5 + "the town at nine."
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


@pytest.fixture(scope="module")
def paced(tmp_path_factory):
    with (
        Provider(
            tmp_path_factory.mktemp("paced"), seconds_per_char=SECONDS_PER_CHAR, pace=1, connections=20
        ) as provider,
        Service(tmp_path_factory.mktemp("paced"), provider) as service,
        Site(service) as site,
    ):
        yield site


@pytest.fixture
def article(tab, paced):
    return Article(ChromiumTab(tab), paced)


def note_whether_stored(article):
    """`stored` gets, for each sentence as it begins, whether all of it had been spoken."""
    note = "({ detail }) => stored.push(player.sentences[detail.index].seconds !== null)"
    article.evaluate(f"void (window.stored = [], addEventListener('tts-sentence', {note}))")


def test_a_sentence_is_heard_before_it_is_stored_and_the_rest_follow(any_tab, paced):
    article, texts = Article(any_tab, paced), [LONG, *ferry_lines(2)]
    article.publish(texts)
    note_whether_stored(article)
    article.use("play")
    article.until("events.ended.length")
    assert article.evaluate("[stored[0], highlights, events.error]") == [False, texts, []]


def test_so_it_is_at_a_higher_speed_which_applies_once_it_is_stored(article):
    texts = [LONG, *ferry_lines(2)]
    article.publish(texts)
    note_whether_stored(article)
    article.evaluate("player.playbackRate = 1.5")
    article.use("play")
    article.until("!audio.paused && audio.playbackRate === 1.5")
    article.until("events.ended.length")
    assert article.evaluate("[stored[0], highlights, events.error]") == [False, texts, []]


def test_decoding_in_pieces_gives_the_samples_of_the_whole(any_tab, site, service):
    reading = create_reading(service, text=ferry_lines(1)[0])
    hear(reading)
    article = Article(any_tab, site)
    article.show(reading["url"])
    assert article.evaluate(f"{DECODE_BOTH_WAYS}('{reading['audio_url']}?from=0')") == [True, 0, 0]


def test_so_is_one_after_a_seek_and_it_makes_sound(metered, paced):
    article = Article(ChromiumTab(metered), paced)
    article.publish([*ferry_lines(90), LONG])
    article.use("play")
    article.until_state("speaking")
    note_whether_stored(article)
    article.evaluate("(player.jump(1000), secondsOfSound = 0)")
    article.until("secondsOfSound > 0.3 && events.sentence.includes(90)")
    assert article.evaluate("stored.at(-1)") is False


@pytest.mark.parametrize("interruption", ["(player.pause(), player.play())", "player.playbackRate = 1.5"])
def test_it_goes_on_from_the_same_place(article, interruption):
    reading = article.publish([LONG])
    article.use("play")
    article.until("player.currentTime > 0.6")
    before = article.evaluate(f"({interruption}, player.currentTime)")
    article.evaluate(
        "void (window.times = [], setInterval(() => player.state === 'speaking' && times.push(player.currentTime), 20))"
    )
    article.until("events.ended.length")
    assert min(article.evaluate("times")) > before - 0.06
    assert (article.evaluate("events.sentence"), spoken(reading)) == ([0], [0])


def test_a_provider_that_is_slower_than_playback_is_waited_for_between_sentences(tab, tmp_path):
    with (
        Provider(tmp_path, seconds_per_char=SECONDS_PER_CHAR, pace=0.4) as provider,
        Service(tmp_path, provider) as service,
        Site(service) as site,
    ):
        article = Article(ChromiumTab(tab), site)
        article.publish([LONG[:100] + ".", *ferry_lines(1)])
        article.use("play")
        article.until("events.ended.length")
    assert article.evaluate("events.state").count("speaking") <= 4
    assert article.evaluate("events.sentence") == [0, 1]
