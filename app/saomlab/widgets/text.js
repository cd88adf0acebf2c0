// Bokeh's own MathJax draws SVG, so it needs no fonts. It is large, and loads with the first formula.
function loadMathJax() {
  return window.labMathJax ??= new Promise((resolve, onerror) => {
    const src = document.querySelector("script[src*='/bokeh.'], script[src*='/bokeh-3']").src
      .replace(/\/bokeh(?=[^/]*$)/, "/bokeh-mathjax")
    const onload = () => resolve(window.labTypesetter = Bokeh.require("models/text/mathjax/index"))
    document.head.append(Object.assign(document.createElement("script"), {src, onload, onerror}))
  })
}

export function render({model}) {
  const body = document.createElement("div")
  let drawn = new Map()
  let spoken = null

  function typeset() {
    const before = drawn
    drawn = new Map()
    for (const formula of body.querySelectorAll(".math:not([role])")) {
      const source = formula.textContent
      const display = formula.classList.contains("block")
      const key = `${display}${source}`
      const svg = before.get(key) ?? window.labTypesetter.tex2svg(source, {display}).querySelector("svg")
      for (const link of svg.querySelectorAll("a")) link.replaceWith(...link.children)
      svg.ariaHidden = true
      drawn.set(key, svg)
      Object.assign(formula, {role: "math", ariaLabel: source}).replaceChildren(svg.cloneNode(true))
    }
  }

  // Screen readers often miss a status that arrives together with its element.
  function speak() {
    const status = body.querySelector("[role=status]")?.textContent
    if (status && status !== spoken) dispatchEvent(new CustomEvent("lab-say", {detail: status}))
    spoken = status
  }

  function show() {
    body.innerHTML = model.html
    speak()
    if (!body.querySelector(".math")) return
    if (window.labTypesetter) typeset()
    else loadMathJax().then(typeset)
  }

  model.on("html", show)
  show()
  return body
}
