import pytest

from tests.text.reading import LONG_PAUSE, PAUSE, assert_heard, heard, read

# Each text is heard as it is written, and ¦ marks where a sentence ends.
SENTENCES = [
    "It rained. ¦Did it stop? ¦Yes! ¦We left.",
    "It was €4.50, or 0.75 of $6.00. ¦Pi is 3.14159. ¦1,000.5 is more.",
    "Use v2.10.3 or Python 3.12.1. ¦Node.js and ASP.NET run there.",
    "Write to ann.lee@mail.example.org. ¦See Example.COM. ¦Done.",
    "Prof. Ito met Mr. and Mrs. Diaz on St. Mark's Ave. Tuesday. ¦Gen. Ross did not.",
    "Sgt. Kim left Ft. Worth by Main Blvd. East. ¦Ask. ¦Try. ¦Hmm. ¦It is 5 kg. ¦Use npm. ¦Go.",
    "Maj. Tom and Adm. Lee met Sig. Rossi and Ing. Weber at Warner Bros. Studios. ¦Это проф. Орлов.",
    "Tell me. ¦He said no. ¦It is modern art. ¦OK. ¦It was in May. ¦So it goes.",
    "Seit 3. Mai, ab 1. Juni und Montag, 4. März. ¦Steps: 1. Open it.\n¦II. Body",
    "C. S. Lewis and J.K. Rowling write. ¦Don't. ¦So be it.",
    "The U.S. Navy sails at 6 p.m. Monday, e.g. Spain vs. Italy. ¦She has a Ph.D. From Yale.",
    "See Fig. 3, No. 7 and pp. 10 on Jan. 5. ¦Call Tel. +49, ext. 12, for Vol. II at max. $20. ¦It ended. ¦12 stayed.",
    "Am 3. Oktober kommt z. B. Hr. Roth bzw. Dr. Lang. ¦Er sagt: „Gut.“ ¦Dann geht er.",
    '"Why?" she asked. ¦"Because." ¦(He left.) ¦“Fine.” ¦So it went.',
    "Wait... what?! ¦No way!!! ¦Fine.",
    "¿Vienes, Sra. Ruiz? ¦¡Claro! ¦Pourquoi ? ¦« Mme. Roy rit. » ¦Oui.",
    "价格是3.5元。¦“真的吗？”¦是的！¦好,走吧!¦再见",
    "雨が降っています。¦「傘はありますか？」¦はい。¦「行こう。」と言った。¦iPhoneもあります。",
    "約３．５倍です．¦はい。",
    "Arriva il dott. Bianchi. ¦To prof. Nowak.",
    "안녕하세요. ¦반갑습니다!",
    "डॉ. शर्मा आए हैं। ¦आप कैसे हैं? ¦ठीक हूँ।",
    "كيف حالك؟ ¦أنا بخير. ¦شكرا",
    "می\u200cخواهم بروم. ¦خوب",
    "ሰላም ነው። ¦Բարեւ ձեզ։ ¦Լավ",
    "А. С. Пушкин жил на ул. Мойки. ¦Это так.",
    "ok so that works. ¦ask dr. lee, e.g. today. ¦why not? ¦well... fine",
    "A title\n¦A line that is\nwrapped here.\n¦1. First\n¦2. Second",
    "This line was wrapped by an editor just before the name of the lovely\nAlice,\nBob and others.",
    "It is settled. ¦The council says that the new bridge will cost about\n40 million.",
    "A line that an editor wrapped just before a price, which is nearly\n$5. ¦Yes\n¦3 more",
    "1. Heat the oven, and grease a large round tin with plenty of butter\n¦2. Mix",
    "Voir le chap. 3. ¦Ver la pág. 4.",
    "So 2*3 = 6, 2 ** 8 > 5 < 9, x**2, (a+b)*c, x[0]*y, A* search, *.txt, ~5 min, #1, a|b, a_b_c, List<T>, F# & C#",
    "[sad][slowly] It is over. ¦[laughs] (Really.) ¦See items[0] too. ¦[Soft. Very slow] Bye.",
]


@pytest.mark.parametrize("markup", ["plain", "markdown"])
@pytest.mark.parametrize("marked", SENTENCES)
def test_sentences_end_where_a_person_would_stop(marked, markup):
    assert_heard(marked.replace("¦", ""), marked, markup)


def test_plain_text_keeps_its_marks_and_loses_only_what_is_invisible():
    text = "\ufeff# A  **b**\t😀 https://a.example/x ex\xadtra\u200b.\r\n\r\n<think>C[1]</think>"
    assert_heard(text, "# A **b** 😀 https://a.example/x extra.¦<think>C[1]</think>", "plain")


def test_a_sentence_knows_its_place_in_the_input_and_what_follows_it():
    text = "<think>Big.</think>## Big news\n\nIt **is** 😀 here. 好。Caf&eacute;"
    assert [(text[start:end], gap) for _, start, end, gap, *_ in read([text])] == [
        ("Big news", "\n"),
        ("It **is** 😀 here.", " "),
        ("好。", ""),
        ("Caf&eacute;", ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It is $5 now. T",
        "**It is $5 now.** T",
        "It is $5 now. **T",
        "It is $5 now.[1][2] T",
        "It is $5 now.【4:0†a.pdf】 T",
        "It is $5 now. 🎉 T",
        "It is $5 now.\n\n",
        "It is $5 now.\n- T",
        "It is $5 now.\n```py\n",
        "# It is $5 now.\n",
        "<think>Hm.</think>\nIt is `$5` now. T",
    ],
)
def test_a_sentence_goes_out_with_the_first_letter_of_the_next(text):
    assert heard(text, end=False) == ["It is $5 now."]


@pytest.mark.parametrize(
    "text",
    ["All done.", "All done!", "All done? ", "好了。", "A heading\n", "So [one more thing.", "a | b costs $5 now."],
)
def test_a_pause_releases_a_finished_sentence(text):
    assert heard(text, end=False) == []
    assert heard([*text, PAUSE], end=False) == [text.strip()]


@pytest.mark.parametrize("text", ["**Done.**", "Done.[1]", "Done. 🎉", "Done. And then", "- *Done.*"])
def test_a_pause_sees_through_marks(text):
    assert heard([*text, PAUSE], end=False) == ["Done."]


@pytest.mark.parametrize("text", ["It is 42.", "42.", "So did I.", "Come at 5 p.m.", "Pick plan B. ", "It costs $19."])
def test_a_sentence_that_may_go_on_takes_a_long_pause(text):
    assert heard([*text, PAUSE], end=False) == []
    assert heard([*text, PAUSE, LONG_PAUSE], end=False) == [text.strip()]


@pytest.mark.parametrize("text", ["Ask Dr.", "And then", "See [this](https://example.", "<think>Hm.", "So \\(x = 3."])
def test_no_pause_releases_an_unfinished_sentence(text):
    assert heard([*text, PAUSE, LONG_PAUSE], end=False) == []


def test_reading_carries_on_after_a_pause():
    assert heard(["**Done.**", PAUSE, " Now 2*3 is *six*."]) == ["Done.", "Now 2*3 is six."]
    assert heard(["See [it.", PAUSE, " Now](https://a.example/x) go."]) == ["See [it.", "Now go."]
    assert heard(["It is $19.", PAUSE, "99 now."]) == ["It is $19.99 now."]


@pytest.mark.parametrize(
    ("unit", "endings"),
    [
        ("when the tide is out and the sand is dry, ", ","),
        ("pay 2.5 euros [very softly] ", ("pay", "euros", "]")),
        ("我们一起学习中文，", "，"),
        ("e\u0301", "\u0301"),
        ("𠮷", "𠮷"),
    ],
)
def test_a_long_sentence_comes_in_parts_and_soonest_at_the_start(unit, endings):
    sentences = heard([unit * 400])
    assert 30 < len(sentences[0]) <= 150
    assert all(len(sentence) <= 300 and sentence.endswith(endings) for sentence in sentences)
    assert "".join(sentences).replace(" ", "") == unit.replace(" ", "") * 400
