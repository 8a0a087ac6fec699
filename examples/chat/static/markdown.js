// Stands in for your Markdown library. It knows paragraphs, lists and bold, and never takes text for HTML.

function element(name, children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

const inline = (text) => text.split("**").map((part, index) => (index % 2 ? element("b", [part]) : part));

export function render(markdown) {
  return markdown.split("\n\n").map((block) => {
    if (!block.startsWith("- ")) return element("p", inline(block));
    const items = block.slice(2).split("\n- ");
    return element("ul", items.map((item) => element("li", inline(item))));
  });
}
