"""What a text shows without words is heard, where the text would mean something else without it."""

import pytest

from tests.text.reading import assert_heard

EMOJI = [
    (
        "Toxic: 🍇 🍫. It is 🔴, or 🌶️🌶️/5. Here it is 🎉.",
        "Toxic: grapes, chocolate bar.¦It is red circle, or 2 hot pepper/5.¦Here it is.",
    ),
    ("❌ Missing a dose is fine.\n❌ Myth: it is.", "No: Missing a dose is fine.¦Myth: it is."),
    ("📵 Calls in the ward\n🚭 No smoking", "No mobile phones: Calls in the ward¦No smoking"),
    ("✓ Fast\nVegan: ✓\n| Sync | ✗ | ✓ |", "Fast¦Vegan: yes¦Sync, no, yes"),
    ("## Cons ❌\n❌ – Heat", "Cons¦No: – Heat"),
    (
        "✅ Open it.\n❌ Mix them.\n1. 🚫 **Smoking**\n\n👎 Loud",
        "Open it.¦No: Mix them.¦1. No: Smoking¦Thumbs down: Loud",
    ),
    ("❌ Don't soak it.\n✗ Wrong: teh\nSupport: ❌ No", "Don't soak it.¦Wrong: teh¦Support: No"),
    ("Vegan: ✅ Nut free: ❌\n**Halal** - ✔️\nRaw ❌, hot ✅.", "Vegan: yes, Nut free: no¦Halal - yes¦Raw: no, hot."),
    ("Risk: 🔴\nSpice: 🌶️🌶️\nHere is the plan: 👇", "Risk: red circle¦Spice: 2 hot pepper¦Here is the plan:"),
    ("We give ⭐⭐⭐⭐, ★★★☆☆ or 4.5⭐. ⭐ Top pick", "We give 4 stars, 3 out of 5 stars or 4.5 stars.¦Top pick"),
    ("Tap the ⚙️ icon. I ❤️ NY. What a 🔥 take!", "Tap the gear icon.¦I love NY.¦What a take!"),
    ("🇫🇷 2–1 🇩🇪\nFrance 🇫🇷 won. Cats 🆚 dogs ➡️ war", "France 2–1 Germany¦France won.¦Cats vs dogs → war"),
    ("Sales ⬆️ 5% at ➖5 now. 📈 5 ways", "Sales up 5% at −5 now.¦5 ways"),
    ("| 🚀 | Fast | 🟡 |\n| 🥇 | ⭐⭐ | ⚠️ |", "Fast, yellow circle¦1st place medal, 2 stars, warning"),
    ("She ❤️s it, made with ❤️ in May. Ich ♥ Bonn.", "She loves it, made with love in May.¦Ich liebe Bonn."),
    ("Get a 🍕 tonight. No 🐕 allowed. Of 🐕 food 🎉.", "Get a pizza tonight.¦No dog allowed.¦Of food."),
    ("Tests ✅ lint ❌\n☒ Pool\n× Pets\n× is 2 × 3", "Tests: yes, lint: no¦No: Pool¦No: Pets¦× is 2 × 3"),
    ("Vegan: ✅  \nHalal:   ✅\n| Raw | ✅* |", "Vegan: yes¦Halal: yes¦Raw, yes*"),
    ("Done :tada: at 10:30:45 in a:b:cat.\n:x: Skip it :nope:", "Done at 10:30:45 in a:b:cat.¦No: Skip it :nope:"),
]
STRUCK = [
    ("~~It is shut\non Sundays.~~ Open daily.", "Open daily."),
    ("It is ~~$50~~ $35, **~~two~~ three** <del>old</del> new.", "It is $35, three new."),
    ("Was ~~$50~~, now $35.\n- ~~Buy milk~~", "Was (crossed out: $50), now $35.¦(crossed out: Buy milk)"),
    ("原价~~100元~~现价80元。好的~~明天见~~", "原价现价80元。¦好的明天见"),
    ("Was ~~$50~~ $35", "Was (crossed out: $50) $35"),
    ("<s>Hello there.</s>", "Hello there."),
]
LISTS = [
    ("Which?\na) leek\n(b) plum\nii. Kale", "Which?¦a) leek¦(b) plum¦ii. Kale"),
    ("Buy:\neggs\nred wine\n\nName: Ann\nage: 31", "Buy:¦eggs¦red wine¦Name: Ann¦age: 31"),
    ("1. A\n   1. B\n   1. C\n\n   More\n1. D\n\nSo\n\n1. E\n3. F", "1. A¦1. B¦2. C¦More¦2. D¦So¦1. E¦3. F"),
    ("- [ ] Tea\n- [x] Jam\n- [ ] Ham", "Tea¦Done: Jam¦To do: Ham"),
    ("| | Free | Pro |\n|-|-|-|\n| SSO | | ✅  |\n| | 1 | |", "Free, Pro¦SSO, Pro: yes¦1"),
    ("A | B<br>b | C\n-|-|-\n| | 1 | 2 |\n\n| x | | y |", "A, B, b, C¦B b: 1, 2¦x, y"),
    ("| Screws | 10<br>200 |", "Screws, 10, 200"),
]
COMPONENTS = [
    ('<Step title="Install">\nRun it. <video src="a.mp4" controls></video>\n</Step>', "Install¦Run it."),
    ('import X from "./x";\n\n<Tabs>\n<Tab label="Mac" default>\nUse brew.\n</Tab>\n</Tabs>', "Use brew."),
    ('<Image\n  src="a.png"\n  width={40}\n/>\n{{< note >}}\nHot.\n{% endnote %}', "Hot."),
    (
        '<Note>Unplug it.</Note> Then <Badge text="new">go</Badge>.\n<result>\nDone\n</result>',
        "Unplug it.¦Then go.¦Done",
    ),
    ('Render <Button color="red" /> or <foo>x</foo>.', 'Render <Button color="red" /> or <foo>x</foo>.'),
    ("See ![IMG_20.jpg](a.jpg) it.", "See it."),
    ("```text\nThe tide goes out\nThe gulls come in again\n```\nSo.", "The tide goes out¦The gulls come in again¦So."),
    ("```\nDear [Name], here is the $5 that I owe you.\n```\nSo.", "Dear [Name], here is the $5 that I owe you.¦So."),
    ("```\nError: the file that you named is not there.\n```\n{/* No */}\nSo.", "So."),
    ("```text\nsrc/\n  main.py and so on and on and on\n```\nSo.", "So."),
]
NUMBERS = [
    ("They float [1], [2]–[4].", "They float."),
    ("He scored [3] goals, as was noted [2] in May.", "He scored [3] goals, as was noted in May."),
    ("Earlier work [3, 4] shows it, and Lee [5-7] found more.", "Earlier work shows it, and Lee found more."),
]
HTML = [
    ("<li>Tea <input type=checkbox disabled checked>\n now", "Tea Done: now"),
    (
        '<p>2<span>1/2</span> cups<span class="photo-credit">by Ann</span> in 1<mark>99</mark>0',
        "2 1/2 cups by Ann in 1990",
    ),
    ('<ol start="4"><li><p>A</p><ol type="a"><li>B<li>C</ol><li value="9"> D<li></ol>E', "4. A¦A) B¦B) C¦9. D¦E"),
    ('<ol reversed start="2"><li>A<li>B</ol><ol reversed><li>C</ol><ol style="list-style:none"><li>D', "2. A¦1. B¦C¦D"),
    (
        "<ul><li><input type=checkbox disabled checked> Tea<li><input type=checkbox disabled> Jam",
        "Done: Tea¦To do: Jam",
    ),
    ("<table><tr><td>Screws<td>10<br>200<br><br>Ask us</table>", "Screws, 10, 200¦Ask us"),
    ('<table role="presentation"><tr><td>Spring<br>Why<td>Walk</table>', "Spring¦Why¦Walk"),
    ('<tr><td>Sync<td><img alt="Yes"><td><i class="fa fa-xmark"></i><td><i class="fa-check"></i>5', "Sync, yes, no, 5"),
    ('<li><i class="fa fa-check"></i> Mail<li><i class="fa fa-times" aria-hidden="true"></i> Phone', "Mail¦No: Phone"),
    ('<p>Nut free: <img alt="No"><p><a href="/"><i class="bi-x"></i> Post</a>', "Nut free: no¦Post"),
    ('<p>Nut free: <img class="emoji" alt="❌"></p>', "Nut free: no"),
    ('<pre class="wp-block-verse">Out\nIn</pre><div style="white-space:pre-line">Up\nDown</div>', "Out¦In¦Up¦Down"),
    ("<pre>The tide goes out\nThe gulls come in</pre>", "The tide goes out¦The gulls come in"),
    ("<pre>pip install it and then\nrun it as you like</pre><pre>Set it up as x = 1\nThen run it all</pre>", ""),
    ("<p>At dusk.<span>Archive</span><p><b>Serves</b><i>4</i> Mac<b>Book</b>", "At dusk.¦Archive¦Serves 4 MacBook"),
    ('<p>It is <i style="text-decoration:line-through">$5</i> $4, colo<del>u</del>r.', "It is $4, color."),
    ('<p><del aria-hidden="true">$5</del><span class="sr-only">It was $5.</span>', "It was $5."),
    ("<p>Only 19<sup>99</sup> €, not 2<sup>10</sup>.", "Only 19.99 €, not 2 to the power of 10."),
    ("<b>1</b>0 of <i>5</i><span>2</span>", "10 of 5 2"),
    ("<table><tr><th>A<th>B<th>C<tr><td>x<td> <td>1<tr><td rowspan=2>y<td><td>2</table>", "A, B, C¦x, C: 1¦y, 2"),
    ('<div><i aria-hidden="true">❌</i> Pets</div><li><i class="material-icons">close</i> Gym', "No: Pets¦No: Gym"),
    ('<li><b class="sr-only">Not included:</b> Pool</li><i class="material-icons">close</i>', "No: Pool"),
    ("One<div data-tts-skip>No</div>Two", "One¦Two"),
]
# Each is heard as it is written, and ¦ marks where a sentence ends.
SENTENCES = [
    ("pl", "Odwiedzimy m.in. Kraków i tzw. Stare Miasto. ¦Będzie ok. 40 osób."),
    ("sv", "Vi ses kl. 14 med t.ex. Anna. ¦Sedan går vi."),
    ("de", "Siehe Abs. 2 und Frl. Roth, geb. Lang. ¦Das war ein Test. ¦Gut."),
    ("cs", "Bylo to 12. 4. 2025 v Brně. ¦Ano."),
    ("ko", "행사는 2025. 4. 12. 오전에 열립니다. ¦네."),
    ("es", "—¿Tienes hambre? —preguntó Marta. ¦—Sí. ¦Son 80 m², 10⁶ y x^2."),
    ("ru", "— Ты голоден? — спросила Марта. ¦— Да."),
    ("ar", "مساحة 80 م² هنا"),
    ("zh", "“走吧！”他说。¦“好。”¦他说：“走。”"),
    ("ko", "2025. 4. 12. 오전에 열립니다.\n¦가. 파\n¦나. 자두"),
    ("cs", "12. 4. 2025 jsme odjeli."),
    ("ja", "どれ？\n¦ア．ねぎ\n¦２．すもも"),
    ("ko", '"어디 가?" 하고 물었다.'),
    ("zh", "我读完了《出发！小船》这本书。¦好。"),
    ("ja", "「出発！小舟」という本。¦「はい！¦行きます。」"),
    ("en", 'It was . . . odd. ¦"Stop!" Tom shouted. ¦"Why?" ¦Tom left.'),
    ("en", 'The song "Help! I Fell" was (really! I mean it) good. ¦Use np.sum. ¦It is ok. ¦Go.'),
    ("en", "The committee met on Tuesday to discuss the new proposal from Mayor\nJohnson."),
    ("en", "The council approves its plan for a new bridge over the River Thames\n¦The work begins."),
]


@pytest.mark.parametrize(
    ("text", "expected"), [*EMOJI, *STRUCK, *LISTS, *COMPONENTS, *NUMBERS], ids=lambda text: text[:30]
)
def test_markdown(text, expected):
    assert_heard(text, expected)


@pytest.mark.parametrize(("html", "expected"), HTML, ids=lambda text: text[:30])
def test_html(html, expected):
    assert_heard(html, expected, "html")


@pytest.mark.parametrize(("language", "marked"), SENTENCES)
def test_sentences_stay_whole(language, marked):
    assert_heard(marked.replace("¦", ""), marked, language=language)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", "Nein: Mischen¦Ampel: roter punkt¦19,99 € je m², (durchgestrichen: 5)"),
        ("fi", "✗: Mischen¦Ampel: 🔴¦19,99 € je m², (✗: 5)"),
    ],
)
def test_added_words_are_in_the_text_s_language_or_are_signs(language, expected):
    html = "<p>❌ Mischen<p>Ampel: 🔴<p>19<sup>99</sup> € je m<sup>2</sup>, <s>5</s>"
    assert_heard(html, expected, "html", language=language)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>❌ Смешивать<p>Площадь 80 м², оценка ⭐⭐", "Нет: Смешивать¦Площадь 80 м², оценка 2 звезды"),
        ('<html lang="en"><p>卵を含む：❌', "卵を含む：いいえ"),
        ("<p>Είναι 80 m²", "Είναι 80 m²"),
        ("<p>Some words to learn<p>你好: ✅<p>早上好: ❌", "Some words to learn¦你好: yes¦早上好: no"),
        ("<p>π²", "π squared"),
        ('<html lang="de"><p lang="fr">Vegan: ❌<p>Bei Frl. Roth', "Vegan: nein¦Bei Frl. Roth"),
    ],
)
def test_with_no_language_named_the_page_or_the_script_tells_it(html, expected):
    assert_heard(html, expected, "html")


def test_the_language_that_is_named_outranks_the_page_s():
    assert_heard('<html lang="de">Vegan: ❌', "Vegan: no", "html", language="en")
