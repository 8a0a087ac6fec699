import pytest

from tests.text.reading import assert_heard, heard

BLOB = "QUJD" * 2000

MARKS = [
    ("**Bold**, *it*, _it_, __b__, ***both***, ~old~ and **a *b* c**.", "Bold, it, it, b, both, ~old~ and a b c."),
    ('**Note:** it is *"fine"*. **Stop.** *Go!* **Tip: **rest.', 'Note: it is "fine".¦Stop.¦Go!¦Tip: rest.'),
    ("It is **42**, **$5** or *7*.", "It is 42, $5 or 7."),
    ("这是**重点：**和*斜体*内容**“好”**吧。", "这是重点：和斜体内容“好”吧。"),
    ("*Over\ntwo* lines, and **A**1. _One. Two. Three._ End", "Over\ntwo lines, and A1.¦One.¦Two.¦Three.¦End"),
    ("So 2*3*4 and 2**3**2 take 3~5 or 7~9 days.", "So 2*3*4 and 2**3**2 take 3~5 or 7~9 days."),
    ("Call `__init__`, `a*b*c`, ``x`y``, `x[1]` or `<think>`.", "Call __init__, a*b*c, x`y, x[1] or <think>."),
    ("A \\*star\\* in C:\\temp\\\nand 1\\. \\_x\\_", "A *star* in C:\\temp\nand 1.¦_x_"),
    ("Caf&eacute; &amp; Jo&#39;s &#x41;&nbsp;B, AT&T", "Café & Jo's A B, AT&T"),
    ('Add a "*" (*) to `one\ntwo` and `three`.', 'Add a "*" (*) to one\ntwo and three.'),
    ("好的~~~明天见。", "好的~~~明天见。"),
]
BLOCKS = [
    ("# One\ntext\n### Two ###\nmore\n\nThree\n=====\nend", "One¦text¦Two¦more¦Three¦end"),
    ("## Setup {#setup}\n## C#\n## Use [#](#use)\n#tag", "Setup¦C#¦Use¦#tag"),
    (
        "- milk\n  * eggs\n+ [x] tea\n- [ ] jam\n• oil\n1) ham\n2. [x] pie",
        "milk¦eggs¦Done: tea¦To do: jam¦oil¦1) ham¦2. Done: pie",
    ),
    ("> Be brief.\n> > - Very.\n\n---\n* * *\n-5 is cold\n>5 is not", "Be brief.¦Very.¦-5 is cold¦>5 is not"),
    ("> [!WARNING]\n> Hot.", "Warning:¦Hot."),
    ("\ufeff# Hi\r\n\r\n```\r\nx\r\n```\r\n- One\r\n---\r\n- Two\r\nor so.\r\n", "Hi¦One¦Two\nor so."),
    ("---\ntitle: A\ntags:\n  - b\n---\nText", "Text"),
    ("| Name | Age |\n|:--|--:|\n| ann | 31 |\n| `a|b` \\| | |\nAfter", "Name, Age¦ann, 31¦a|b |¦After"),
    ("Plan | Price\n--- | ---\nBasic | $5\npro | $9\n\nA | B", "Plan, Price¦Basic, $5¦pro, $9¦A | B"),
    ("| A | B |\n|-|-|\n| one<br>two | **x** |", "A, B¦one, two, x"),
]
CODE = [
    ('Try:\n```js\nsay("```"); // *x*\n```\nor\n  ~~~\n  ls\n  ~~~\nDone.', "Try:¦or¦Done."),
    ("Try:\n\n    x = f(1)\n    import os\n\n    Indented prose, where a = b.\n", "Try:¦Indented prose, where a = b."),
    ("- Item\n\n    so x = 1 here\n", "Item¦so x = 1 here"),
    ("Type ``` first.\n```\nx\n```Then go.", "Type first.¦Then go."),
    ("``` opens a block. It ends too.\nMore.", "opens a block.¦It ends too.¦More."),
    ("~~~明天见。\n好。", "~~~明天见。¦好。"),
    ("```js\n// type ``` here\nf()\n```\nAfter.", "After."),
    ("```代码\nls\n```\n好。见：```\nls\n```\n是。", "好。¦见：\nls¦是。"),
    ("```sh\nls```\nAfter.", "After."),
    ("Try: ```sh\nls\n```\nAfter.", "Try: sh\nls¦After."),
    ("Run ```ls```: it lists.\n```a b``` More.", "Run ls: it lists.\na b More."),
    ("1. Run:\n   ```sh\n   ls\n   ```\n> ```\n> x\n> ```\n2. Stop.", "1. Run:¦2. Stop."),
    ("> ```\n> x\n\nAfter.", "After."),
    ("```md\n# A\n```py\nx\n```\nB\n```\nShown.", "Shown."),
    ("````\n```\nhidden\n```\n````\nShown.", "Shown."),
    ("Look.\n```\nrm -r x", "Look."),
    ("```\nx\n```\n...\n", ""),
]
LINKS = [
    (
        'See [the **big** [new] map](https://a.example/m_(x) "Map") and ![a cat](c.png).',
        "See the big [new] map and a cat.",
    ),
    (
        "[Home](/) is here.[^1]\n\n[a]: https://a.example/\n[^1]: A note.\n\n[Hint]: be brief",
        "Home is here.¦A note.¦[Hint]: be brief",
    ),
    (
        "Read [the manual][m-2], [the guide][guide], [docs][1] and [this][].",
        "Read the manual, the guide, docs and this.",
    ),
    ("[![Build](https://a.example/b.svg)](https://a.example) [One. Two](x) ends.", "Build One.¦Two ends."),
    ("See [a long\nname](x) in part\n[11](y).", "See a long name in part¦11."),
    ("[Tom]: ...what\n[Jo]: yes/no", "[Tom]: ...what¦[Jo]: yes/no"),
    ("Go to <https://a.example/x> or <jo@a.example>.", "Go to a.example or jo@a.example."),
    (
        "See https://www.a.example/x_y_z?q=1&b=*2#top. Or (www.b.example/c), http://localhost:80/.",
        "See a.example.¦Or (b.example), localhost:80.",
    ),
    ("请看https://a.example/x了解。", "请看a.example了解。"),
    (f"A ![chart](data:image/png;base64,{BLOB}) rose.", "A chart rose."),
    (f'A <img src="data:image/png;base64,{BLOB}"> b data:image/png;base64,{BLOB} c.', "A b c."),
    (f"[![Built](data:a/b;base64,{BLOB})](x) for $x^2$. Go.", "Built for x squared.¦Go."),
    (f"[image1]: <data:image/png;base64,{BLOB}>\nAt https://a.example/{BLOB}.", "At a.example."),
]
CITATIONS = [
    ("They float [1]. They dive.[2][3] Pups can't[4][5], sadly [6, 7].", "They float.¦They dive.¦Pups can't, sadly."),
    (
        "Set list[1], x[2], grid[y][x] and a[1][2] to [1, 2]. Press [1].",
        "Set list[1], x[2], grid[y][x] and a[1][2] to [1, 2].¦Press [1].",
    ),
    ("Five days【6:2†terms.pdf】. 北京是首都[1]。上海【2】很大。", "Five days.¦北京是首都。¦上海很大。"),
    ("[cite_start]Tall [cite: 1, 2]. Wide[citation:3]. Old [doc1][doc2]. New[^1^][web:2].", "Tall.¦Wide.¦Old.¦New."),
    (
        "Tall. \ue200cite\ue202turn0search0\ue201 Wide. citeturn0news1 Old:contentReference[oaicite:0]{index=0}.",
        "Tall.¦Wide.¦Old.",
    ),
    ('In \ue200entity\ue202["city","Lima",0]\ue201 now.', "In Lima now."),
    ("Tall [1](https://a.example). Wide.[[2]](https://b.example) Take route [42](x).", "Tall.¦Wide.¦Take route 42."),
    ("Tall ([Atlas](https://a.example/?utm_source=chatgpt.com)). See it ([map](x)).", "Tall.¦See it (map)."),
    ("Tall. ([a.example](https://a.example/?utm_source=x)) Wide.", "Tall.¦Wide."),
    (
        'Tall.<grok:render type="x"><argument name="id">3</argument></grok:render> Wide.¹ Old<sup>[2]</sup>.',
        "Tall.¦Wide.¦Old.",
    ),
]
SYMBOLS = [
    ("Well done 👩‍👩‍👧 team 🇫🇷! ✅ Go👍🏽now ⚠️ 1️⃣ © ™ → ♥", "Well done team!¦Go now 1 © ™ → ♥"),
    (
        "10⁶ cells, 5 m² and 2^10 or x^n, 10<sup>-3</sup>.",
        "10 to the power of 6 cells, 5 m squared and 2 to the power of 10 or "
        "x to the power of n, 10 to the power of minus 3.",
    ),
    ("Area = side², so 1000² as Smith² and Lee¹ say.", "Area = side squared, so 1000 squared as Smith and Lee say."),
    ("So \\boxed{\\frac{1}{2}} at 5 °C[3].", "So 1 over 2 at 5 °C."),
    ("Done.<|im_end|>", "Done."),
    ("So 6 ➗ 3 ✖️ 2 is 💯% ➕ right, 🔟 times 💯.", "So 6 ÷ 3 × 2 is 100% right, 10 times."),
    ("The 2ⁿᵈ has 1¹⁄₂ cups, or $0.\\overline{3}$.", "The 2nd has 1 1⁄2 cups, or 0.3 bar."),
    ("|A|B|\n|-|-|\n| ✅ | **❌** |\n| ✅ Sync | ✔️\n\n✅", "A, B¦yes, no¦Sync, yes"),
    ("Tall [1, 2] and wide [3, 4].", "Tall [1, 2] and wide."),
]
FORMULAS = [
    ("It covers $\\pi r^2$ of it.", "It covers pi r squared of it."),
    ("So \\(x = 2\\), $ y_i $ and $a*b*c$.", "So x equals 2, y sub i and a times b times c."),
    ("Then:\n$$\n\\frac{a+b}{2}\n- \\sqrt{x}\n$$\nDone.", "Then:¦(a plus b) over 2 minus the square root of x¦Done."),
    ("> \\[\n> x = \\$5\n> \\]", "x equals $5"),
    ("\\[\n\\boxed{42}\n\\]", "42"),
    ("\\begin{align}a &= 1 \\\\ b &\\le 2\\end{align}", "a equals 1; b is at most 2"),
    (
        "It is $4, or $6, $5-$10 or 5$ or 6$, US$3 in $HOME/$USER.",
        "It is $4, or $6, $5-$10 or 5$ or 6$, US$3 in $HOME/$USER.",
    ),
    (
        "It is $5 if $x > 1$. Rated $$ for price, not $$$.",
        "It is $5 if x is greater than 1.¦Rated $$ for price, not $$$.",
    ),
    ("Use `$x^2$` or \\[this\\] and [the $n$th](x).", "Use $x^2$ or [this] and the n th."),
]
TAGS = [
    ('A <b>bold</b> <a href="/x">step</a><br/>Tom<!-- no -->', "A bold step¦Tom"),
    ("<table><tr><td>Ann</td><td><mark>31</mark></td></tr></table>It is.", "Ann, 31¦It is."),
    (
        "Put it in a <script> tag, a <div>, or <video> one. Go.",
        "Put it in a <script> tag, a <div>, or <video> one.¦Go.",
    ),
    ("<script> tags load code. Yes.", "<script> tags load code.¦Yes."),
    ("<script>\nf()\n</script>\n<!--\nNo.\n-->\n<style>a{}</style>Yes <!-- is how. Go.", "Yes <!-- is how.¦Go."),
    ("<details>\n<summary>More</summary>\n\n**Text**\n</details>", "More¦Text"),
    ("If a <b and c> d, <your name here> is <span hidden>set.", "If a <b and c> d, <your name here> is set."),
]
# Each could be taken for markup, and is heard as it is written.
WORDS = [
    "It costs $$ or $$$ there, $5 (or 4$), or 5 $ à 6 $ and 5 $ a 6 $.",
    "Call handlers[name](event) now.",
    "Sorting [3, 1, 2] shows it contains [1, 2, 3].",
    "Rotate [1, 2, 3], or flip [4, 5] for ages [18-25] only.",
    "结果是[1, 2, 3]，区间[1,5]很小。",
    "<div> is a box, as are <p>, <li> and (<td>), and it ends with </span>.",
    'Tags: <b>, "<span>" and the <br> tag.',
    "使用<div>标签和<rt>元素。",
    "Try socket.io/React or example.com/pricing.",
]
LOOSE = [
    ("~~~~~~~~~~\nChapter two.", "Chapter two."),
    ("```js\n// ```\nf()\n```\nAfter.", "After."),
    ("###Title\nText\n\n[licence]: LICENSE", "Title¦Text"),
    ("Apollo [11](https://a.example) took [3](/x) men [1](/y) and left.", "Apollo 11 took 3 men and left."),
    ('A ![map](data:image/svg+xml,<svg d="f(1) 2"/>) in [it](sandbox:/my file.pdf).', "A map in it."),
    ('## Use [¶](#use "Permalink")', "Use"),
    ("See data:image/svg+xml,%3Csvg%20a.b%3E or example.com/e/8f3a?ref=x9.", "See or example.com."),
    ("https://a.example/x에서 보세요.", "a.example에서 보세요."),
    ('<img src="a.png"\n  alt="b c"\n/>\nText', "Text"),
    ("It is <b>bold </b> or<i> slanted</i>, <b>标签</b>。", "It is bold or slanted, 标签。"),
    ('<speak>Hi<break time="1s"/> <ruby>漢<rt>kan</rt></ruby></speak>', "Hi 漢"),
    ("A<rt> B hides nothing.", "A B hides nothing."),
    ("\x1b[1;31mRed\x1b[0m 𝐁𝐨𝐥𝐝 <:wave:1234567> │ end", "Red Bold end"),
    (
        "The war² took 1024³ bytes, sin²x, Ca²⁺ and 11¹.",
        "The war took 1024 cubed bytes, sin squared x, Ca 2 plus and 11.",
    ),
    ("So $ x + y $ is 10$^6$ at 5$^\\circ$C.", "So x plus y is 10 to the power of 6 at 5 degrees C."),
]
REASONING = [
    "<think>End with `</think>` or `x`</think>",
    "<thinking_process>a</thinking_process>",
    ":::thinking\na\n:::\n",
    "<details><summary><b>💭 思考过程</b></summary>a</details>",
    '<Thinking mode="x">a. ``` b.</Thinking>',
    "\n<think>\n\n</think>\n\n",
    "<think> the user asks</think>",
    "<seed:think>a</seed:think><tool_call>{}</tool_call>\n",
    '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> a\n</details>\n',
    "<details>\n<summary>Thinking…</summary>\na\n</details>\n",
    "[THINK]a[/THINK]",
    "◁think▷a◁/think▷",
    "<|begin_of_thought|>a<|end_of_thought|>\n<|begin_of_solution|>",
    "<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>",
    "<|channel>thought\na<channel|>",
    "<|START_THINKING|>a<|END_THINKING|><|START_RESPONSE|>",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [*MARKS, *BLOCKS, *CODE, *LINKS, *CITATIONS, *SYMBOLS, *FORMULAS, *TAGS, *LOOSE],
    ids=lambda text: text[:30],
)
def test_what_is_heard(text, expected):
    assert_heard(text, expected)


@pytest.mark.parametrize(("text", "expected"), [*BLOCKS, *CODE, *FORMULAS, *TAGS], ids=lambda text: text[:30])
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(text, expected):
    assert_heard("\ufeff" + text.lstrip("\ufeff").replace("\r", "").replace("\n", "\r\n"), expected)


@pytest.mark.parametrize("text", WORDS)
def test_words_that_look_like_markup_stay(text):
    assert_heard(text, text)


@pytest.mark.parametrize("block", REASONING)
def test_reasoning_is_left_out_of_an_answer_or_a_paragraph(block):
    assert_heard(f"{block}Yes.", "Yes.")
    assert_heard(f"Well.\n\n{block}Yes.", "Well.¦Yes.")


def test_reasoning_that_is_cut_short_is_left_out():
    assert_heard("<think>One. Two.", "")


@pytest.mark.parametrize(
    "text",
    [
        "Some write <think> first.¦ Others end with </think> too.",
        "<think> is a tag.¦ It hides.",
        "<think> and </think> wrap it.",
    ],
)
def test_a_mention_of_reasoning_hides_nothing(text):
    assert_heard(text.replace("¦", ""), text, is_whole=True)


@pytest.mark.parametrize("reasoning", ["Blue is safe.\n</think>\n\n", "Hm.</think>", "Hm. </think> ", "hm[/THINK]"])
def test_reasoning_with_only_a_closing_tag(reasoning):
    assert_heard(f"{reasoning}Blue.", "Blue.", is_whole=True)
    assert_heard(f"{reasoning}Blue.", "Blue.", opens_in_reasoning=True)
    assert len(heard([f"{reasoning}Blue."])[0]) > 2


def test_a_closing_tag_in_code_ends_no_reasoning():
    assert_heard("It is `</think>`.", "It is </think>.", is_whole=True)
    assert_heard("So:\n```\n</think>\n```\nYes.", "So:¦Yes.", is_whole=True)


def test_other_languages_get_symbols_for_their_voice_to_name():
    assert_heard("Es gilt $a \\le \\pi r^2$ bei 10⁶.", "Es gilt a ≤ π r² bei 10⁶.", language="de")
