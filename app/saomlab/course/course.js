// The elements that lessons are written with, the learner's record, and the line to the server.
// Elements are defined once for the window, and so is the state that they share.
const course = window.labCourse ??= {model: null, unsent: [], live: new Set(), target: null, record: {}}

const storageKey = () => `saomlab-progress:${course.name}`
const live = (kind) => [...course.live].filter((element) => element.localName === kind)

// Read afresh each time, so that two tabs add to one record. Without storage it lasts as long as the tab.
function record() {
  try {
    if (!course.unsaved) course.record = {...JSON.parse(localStorage.getItem(storageKey()))}
  } catch {}
  return course.record
}

function keep(next) {
  course.record = next
  try {
    localStorage.setItem(storageKey(), JSON.stringify(next))
  } catch {
    course.unsaved = true
  }
}

function save(next) {
  keep(next)
  showProgress()
}

function showProgress() {
  for (const element of course.live) element.showProgress?.()
}

const entryOf = (lesson, name) => ({...record()[`${lesson}/${name}`]})
const note = (lesson, name, news) => save({...record(), [`${lesson}/${name}`]: {...entryOf(lesson, name), ...news}})

function send(message) {
  if (course.model) course.model.send_msg(message)
  else course.unsent.push(message)
}

// A reload, or an address without a place on the page, leads back to where the learner last was in that lesson.
function aim([page, at]) {
  const {place} = record()
  const last = place?.page === page && place.at
  const reloaded = !course.aimed && performance.getEntriesByType("navigation")[0]?.type === "reload"
  course.target = {page, at: reloaded && last || at || last || "top"}
  course.aimed ||= Boolean(page)
  setTimeout(scrollToTarget)
}

function scrollToTarget() {
  const anchors = live("lab-anchor").filter((element) => element.page === course.target?.page)
  const anchor = anchors.find((element) => element.name === course.target.at)
  if (!anchor) return
  course.target = null
  anchor.scrollIntoView()
  // The link that led here is gone, and the keyboard would start again from the top of the window.
  anchor.tabIndex = -1
  anchor.focus({preventScroll: true})
  if (anchor.name !== "top") holdInView(anchor)
}

// Text and views above an anchor may still be on their way. It is followed until the reader takes over.
function holdInView(anchor) {
  const fromTop = () => anchor.getBoundingClientRect().top
    - live("lab-anchor").find((element) => element.name === "top")?.getBoundingClientRect().top
  let last = null
  const timer = setInterval(() => {
    const now = Math.round(fromTop())
    if (now !== last) anchor.scrollIntoView()
    last = now
  }, 100)
  const release = () => clearInterval(timer)
  setTimeout(release, 15_000)
  for (const kind of ["wheel", "pointerdown", "keydown"]) addEventListener(kind, release, {once: true, capture: true, passive: true})
}

// The place is the last anchor above the middle of the window.
function notePlace() {
  const passed = live("lab-anchor").filter((anchor) => anchor.inLesson)
    .map((anchor) => [anchor.getBoundingClientRect().top, anchor]).filter(([top]) => top < innerHeight / 2)
  const anchor = passed.sort(([a], [b]) => a - b).at(-1)?.[1]
  if (anchor) keep({...record(), place: {page: anchor.page, at: anchor.name}})
}

class Live extends HTMLElement {
  get lesson() { return this.getAttribute("lesson") }
  get name() { return this.getAttribute("name") }

  connectedCallback() {
    course.live.add(this)
    this.start?.()
    this.showProgress?.()
  }

  disconnectedCallback() {
    course.live.delete(this)
  }
}

class Anchor extends Live {
  get page() { return this.closest("[data-page]").dataset.page }
  get inLesson() { return !["contents", "glossary", "guide"].includes(this.page) }

  start() { setTimeout(scrollToTarget) }
}

class View extends Live {
  start() {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.at(-1).isIntersecting) return
      observer.disconnect()
      send({want: "view", lesson: this.lesson, name: this.name})
    }, {rootMargin: "400px", scrollMargin: "400px"})
    // Until the text around it is laid out, every view would seem to be on screen.
    setTimeout(() => observer.observe(this), 350)
  }
}

class Progress extends Live {
  showProgress() {
    const exercises = JSON.parse(this.getAttribute("exercises"))
    const solved = exercises.filter((names) => entryOf(...names).solved).length
    this.innerHTML = !exercises.length ? "" : `<i style="--share: ${100 * solved / exercises.length}%"></i>`
      + `${solved} of ${exercises.length} solved${course.unsaved ? " (this browser cannot save it)" : ""}`
  }
}

// The one obvious button of the contents.
class Resume extends Live {
  showProgress() {
    const outline = JSON.parse(this.getAttribute("outline"))
    const open = outline.filter(([lesson, , names]) => names.some((name) => !entryOf(lesson, name).solved))
    const last = open.find(([lesson]) => lesson === record().place?.page)
    const next = last ?? open[0]
    if (!next) return this.replaceChildren()
    const number = outline.indexOf(next) + 1
    this.replaceChildren(Object.assign(document.createElement("a"), {
      className: "primary",
      href: `?${new URLSearchParams({page: "course", lesson: next[0]})}`,
      textContent: `${last ? "Continue" : "Start"} lesson ${number}`,
    }))
  }
}

class Glossary extends Live {
  start() {
    const entries = [...this.querySelectorAll("dl > div")]
    this.querySelector("input").oninput = ({target}) => {
      const wanted = target.value.trim().toLowerCase()
      const having = (part) => entries.filter((entry) => entry.querySelector(part).textContent.toLowerCase().includes(wanted))
      const named = having("dt span")
      const found = named.length ? named : having("dd")
      for (const entry of entries) entry.hidden = !found.includes(entry)
      this.querySelector("[role=status]").textContent = wanted && `${found.length || "None"} of ${entries.length}`
    }
  }
}

class Exercise extends Live {
  start() {
    const form = this.querySelector("form")
    const {typed} = entryOf(this.lesson, this.name)
    if (form.elements.answer && typed) form.elements.answer.value = typed
    form.onsubmit = (event) => {
      event.preventDefault()
      clearTimeout(this.waiting)
      this.querySelector(".notice").hidden = true
      this.waiting = setTimeout(() => this.say("", "", "Checking…"), 200)
      send({want: "verdict", lesson: this.lesson, name: this.name, typed: form.elements.answer?.value ?? ""})
    }
    for (const help of this.querySelectorAll("details")) help.ontoggle = () => {
      if (help.open && !entryOf(this.lesson, this.name).solved) note(this.lesson, this.name, {[help.dataset.help]: true})
    }
  }

  showProgress() {
    const solved = Boolean(entryOf(this.lesson, this.name).solved)
    this.toggleAttribute("solved", solved)
    this.querySelector(".done").textContent = solved ? "✓ Solved" : ""
  }

  showVerdict({right, feedback, words}) {
    clearTimeout(this.waiting)
    this.say(...right ? ["success", "Right."] : right === null ? ["info", ""] : ["warning", "Not yet."], words, feedback)
  }

  say(tone, lead, words, feedback) {
    const notice = this.querySelector(".notice")
    notice.className = `notice ${tone}`
    notice.querySelector("b").textContent = lead
    notice.querySelector("span").textContent = words
    notice.querySelector("span").className = words.includes("\n") ? "lines" : ""
    notice.querySelectorAll("[data-feedback]").forEach((say, number) => say.hidden = number !== feedback)
    notice.hidden = false
  }
}

class Record extends Live {
  start() {
    const form = this.querySelector("form")
    const {learner} = form.elements
    learner.value = record().learner ?? ""
    learner.oninput = () => save({...record(), learner: learner.value})
    form.onsubmit = (event) => {
      event.preventDefault()
      const href = URL.createObjectURL(new Blob([this.report()], {type: "text/plain;charset=utf-8"}))
      Object.assign(document.createElement("a"), {href, download: "saom-lab-progress.txt"}).click()
    }
    this.querySelector(".quiet").onclick = () => {
      if (!confirm("Erase your answers to all lessons from this browser?")) return
      save({})
      learner.value = ""
    }
  }

  report() {
    const lines = ["SAOM Lab: course progress", `Name: ${record().learner ?? ""}`, `Date: ${new Date().toISOString().slice(0, 10)}`]
    JSON.parse(this.getAttribute("outline")).forEach(([lesson, title, names], number) => {
      const entries = names.map((name) => entryOf(lesson, name))
      lines.push("", `${number + 1}. ${title}: ${entries.filter((entry) => entry.solved).length} of ${names.length} solved`)
      entries.forEach(({solved, attempts, hint, solution, answer}, place) => {
        const facts = [
          solved ? `solved on ${solved}` : attempts ? "not solved" : "not tried",
          attempts && `attempts: ${attempts}`, hint && "read a hint first", solution && "read the solution first",
          answer && `answer: ${answer}`,
        ]
        lines.push(`   Exercise ${place + 1} (${names[place]}): ${facts.filter(Boolean).join("; ")}`)
      })
    })
    return `${lines.join("\n")}\n`
  }
}

function hear(verdict) {
  const {lesson, name, right, typed, answer} = verdict
  const {solved, attempts = 0} = entryOf(lesson, name)
  if (right !== null && !solved) {
    note(lesson, name, {typed, answer, attempts: attempts + 1, solved: right && new Date().toISOString().slice(0, 10)})
  }
  live("lab-exercise").find((element) => element.lesson === lesson && element.name === name)?.showVerdict(verdict)
}

// The shell adds to the browser's history only between pages. Back should also lead to the lesson before.
function extendHistory(event) {
  const address = event.composedPath().find((node) => node.tagName === "A")?.getAttribute("href")
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey)
  if (course.model && plain && address?.startsWith("?page=course&")) history.pushState(null, "", location.href)
}

export function render({model}) {
  Object.assign(course, {model, name: model.course})
  if (!customElements.get("lab-view")) {
    const kinds = {anchor: Anchor, view: View, progress: Progress, resume: Resume, glossary: Glossary, exercise: Exercise, record: Record}
    for (const [name, kind] of Object.entries(kinds)) customElements.define(`lab-${name}`, kind)
    addEventListener("storage", showProgress)
    for (const kind of ["pagehide", "popstate", "click"]) addEventListener(kind, notePlace, true)
    document.addEventListener("click", extendHistory)
  }

  model.on("msg:custom", hear)
  model.on("target", () => aim(model.target))
  model.on("remove", () => course.model === model && (course.model = null))
  course.unsent.splice(0).forEach(send)
  aim(model.target)
}
