const pageOf = (query) => new URLSearchParams(query).get("page") || "home"

// Reads out the detail of any "lab-say" event on the window. Of a quick run of them, only the last.
function startSpeaker() {
  const host = document.body.appendChild(document.createElement("div"))
  host.style = "position: fixed; top: 0; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)"
  // Closed, so that tools which search the page for words find them once.
  const voice = host.attachShadow({mode: "closed"}).appendChild(document.createElement("div"))
  voice.ariaLive = "polite"
  let pending = null
  addEventListener("lab-say", ({detail}) => {
    clearTimeout(pending)
    voice.textContent = ""
    pending = setTimeout(() => voice.textContent = detail, 300)
  })
}

export function render({model, el, view}) {
  el.innerHTML = `<button class="skip">Skip to the page</button><nav aria-label="Pages">
    ${model.pages.map(([slug, title]) => `<a href="?page=${slug}" data-page="${slug}">${title}</a>`).join("")}
    <button role="switch" title="Larger type, no side text">Present</button></nav>`
  const present = el.querySelector("nav button")
  let pending = null
  let shown = pageOf(model.query)

  function focusPage() {
    const main = view.el.getRootNode().querySelector("main")
    main.tabIndex = -1
    main.focus({preventScroll: true})
  }

  function withMode(settings) {
    const query = new URLSearchParams(settings)
    if (model.dark) query.set("theme", "dark")
    if (model.presenting) query.set("present", "1")
    return query.size ? `?${query}` : ""
  }

  function writeAddress() {
    const address = location.pathname + withMode(model.query)
    const movedOn = pageOf(model.query) !== pageOf(location.search)
    if (address === location.pathname + location.search) return
    history[movedOn ? "pushState" : "replaceState"](null, "", address)
  }

  function show() {
    const page = pageOf(model.query)
    for (const link of el.querySelectorAll("a")) link.ariaCurrent = link.dataset.page === page ? "page" : null
    const title = page !== "home" && model.pages.find(([slug]) => slug === page)?.[1]
    const name = title ? `${title} · SAOM Lab` : "SAOM Lab"
    if (page !== shown || document.title === "SAOM Lab") document.title = name
    if (page !== shown) {
      focusPage()
      dispatchEvent(new CustomEvent("lab-say", {detail: name}))
    }
    shown = page
    // Browsers limit how often the address may change, and a dragged slider would pass that limit.
    if (pending === null) writeAddress()
    clearTimeout(pending)
    pending = setTimeout(() => {
      pending = null
      writeAddress()
    }, 120)
  }

  function showMode() {
    present.ariaChecked = model.presenting
    document.documentElement.classList.toggle("presenting", model.presenting)
    document.documentElement.style.colorScheme = model.dark ? "dark" : "light"
    dispatchEvent(new Event("lab-theme"))
  }

  function follow(query) {
    document.documentElement.classList.add("waiting")
    model.send_msg(query)
  }

  const linkOf = (event) => event.composedPath().find((node) => node.matches?.('a[href^="?page="]'))
  const elsewhere = (event) => event.button || event.ctrlKey || event.metaKey || event.shiftKey

  // A link that is opened in another tab takes the theme and presentation mode along.
  document.addEventListener("pointerdown", (event) => {
    const link = linkOf(event)
    if (link && elsewhere(event)) link.href = withMode(link.search)
  })
  // Any link to "?page=…" opens without a reload, so the visitor's work stays.
  document.addEventListener("click", (event) => {
    const link = linkOf(event)
    if (!link || elsewhere(event)) return
    event.preventDefault()
    follow(link.search)
  })
  // Bokeh makes a nameless tab stop in each figure, for keys that none of our figures use.
  window.addEventListener("keydown", ({key}) => {
    for (const figure of key === "Tab" ? Bokeh.index.all_views() : []) figure.events_el?.removeAttribute("tabindex")
  }, true)
  window.addEventListener("popstate", () => {
    // A write that is still due is of the page that has been left.
    clearTimeout(pending)
    pending = null
    follow(location.search || "?page=home")
  })
  el.querySelector(".skip").onclick = focusPage
  present.onclick = () => model.presenting = !model.presenting
  model.on("msg:custom", () => document.documentElement.classList.remove("waiting"))
  model.on(["query", "dark", "presenting"], show)
  model.on(["dark", "presenting"], showMode)
  startSpeaker()
  show()
  showMode()
}
