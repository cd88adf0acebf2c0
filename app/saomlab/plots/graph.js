// Paints the graph. Arrowheads and marks are sized in pixels, so all geometry is worked out here.
const MOST_LABELLED = 40
let [position, marks, models, queued, keyed] = [0, {}, null, false, -1]

// Bokeh loads this module once for each call that comes before it is ready. The first copy serves them all.
export default (args, _, frame) => (args.plot.labPainter ??= update)(args, frame)

function update(args, frame) {
  if (models === null) {
    // A page that is opened again gets a new painter, and the old one must fall silent.
    const painters = (window.labGraphs ??= new Map())
    painters.get(args.channel)?.abort()
    const {signal} = painters.set(args.channel, new AbortController()).get(args.channel)
    addEventListener(`${args.channel}-marks`, ({detail}) => {
      marks = detail
      paintSoon()
    }, {signal})
    for (const name of [`${args.channel}-wanted`, "lab-theme"]) addEventListener(name, paintSoon, {signal})
    // A note's badge is as wide as its words in the font that has loaded by then.
    document.fonts.load("bold 1em Roboto").then(paintSoon)
    listenToKeys(args, () => replayed.ties, (actor) => {
      keyed = actor
      paintSoon()
    }, signal)
  } else if (frame?.position === position) return
  models = args
  position = frame?.position ?? position
  paintSoon()
}

// The data, the position and the marks often change together.
function paintSoon() {
  if (queued) return
  queued = true
  queueMicrotask(() => {
    queued = false
    paint()
  })
}

const levelsOf = (hex) => [1, 3, 5].map((digit) => parseInt(hex.substr(digit, 2), 16))

function shade(ramp, share) {
  const at = Math.max(0, Math.min(1, share || 0)) * (ramp.length - 1)
  const [from, to] = [Math.floor(at), Math.ceil(at)].map((k) => levelsOf(ramp[k]))
  return from.map((level, k) => Math.round(level + (to[k] - level) * (at % 1)))
}

// White or black, whichever has more contrast with these red, green and blue levels.
function inkOn(levels) {
  const [red, green, blue] = levels.map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4)
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.18 ? "#fff" : "#000"
}

// Bokeh reads a colour far faster from a number than from text.
const packed = (hex) => parseInt(`${hex.slice(1)}ff`, 16)

function fill(source, rows) {
  if (!rows.length && !source.get_length()) return
  source.data = Object.fromEntries(Object.keys(source.data).map((name) => [name, rows.map((row) => row[name])]))
}

function paint() {
  const {plot, actors, scene, chosen, channel, ramp, neutral} = models
  const count = actors.data.x?.length
  if (!count || scene.data.present?.[0].length !== count) return
  const state = stateAt(position, scene.data, count)
  dispatchEvent(new CustomEvent(`${channel}-state`, {detail: {...state, count}}))
  if (plot.properties.inner_width.is_unset || !plot.inner_width || !plot.inner_height) return

  const [width, height] = [plot.inner_width, plot.inner_height]
  const radius = Math.max(2, Math.min(count <= 8 ? Math.min(34, width / 10, height / 10) : 24, 0.17 * Math.sqrt(width * height / (count + 4))))
  const margin = 1.5 * radius + 3
  const [roomAcross, roomDown] = [width / 2 - margin, height / 2 - margin - (count <= 8 ? 0.9 * radius : 4)]
  const stretch = count <= 8 ? 1.15 : 1.8
  const [across, down] = [Math.min(roomAcross, stretch * roomDown), Math.min(roomDown, stretch * roomAcross)]
  const xs = Array.from(actors.data.x, (x) => width / 2 + x * across)
  const ys = Array.from(actors.data.y, (y) => height / 2 + y * down)
  const spot = (i, lift = 0) => ({x: xs[i] / width, y: (ys[i] + lift) / height})
  const thin = Math.max(count <= MOST_LABELLED ? 0.9 : 0.6, Math.min(count <= 8 ? 2.4 : 1.8, radius / 12))

  const marked = new Map((marks.arrows ?? []).map((one) => [one.from * count + one.to, one]))
  const drawn = new Set([...state.ties, ...state.changed, ...marked.keys()])
  function arrow(key) {
    const [i, j] = [Math.floor(key / count), key % count]
    const mutual = state.ties.has(key) && state.ties.has(j * count + i)
    let look = {colour: neutral, width: thin * (mutual ? 2 : 0.85), alpha: marks.fade ? 0.25 : 1}
    if (marked.has(key)) look = {...marked.get(key), width: thin * marked.get(key).width}
    else if (state.changed.has(key)) {
      const there = state.ties.has(key)
      look = {colour: there ? models.added : models.dropped, width: 0.5 + thin, dash: !there}
    }
    const length = Math.hypot(xs[j] - xs[i], ys[j] - ys[i]) || 1
    const [dx, dy] = [(xs[j] - xs[i]) / length, (ys[j] - ys[i]) / length]
    // A plain mutual pair is one line with two heads.
    const aside = drawn.has(j * count + i) && onTop(key) + onTop(j * count + i) ? 0.26 * radius : 0
    const size = Math.max(4, 0.45 * radius) + 1.1 * look.width
    const along = (pixels) => [(xs[i] + dx * pixels + dy * aside) / width, (ys[i] + dy * pixels - dx * aside) / height]
    const [[x0, y0], [x, y]] = [along(radius + (mutual && !aside ? 0.6 * size : 0)), along(length - 1.12 * radius - 0.6 * size)]
    const angle = Math.atan2(dy, dx) - Math.PI / 2
    return {alpha: 1, ...look, colour: packed(look.colour), x0, y0, x1: x, y1: y, x, y, angle, size, dash: look.dash ? [2 + 2 * look.width, 2 + look.width].map(Math.round) : []}
  }
  const onTop = (key) => marked.has(key) + state.changed.has(key)
  const visible = (key) => key < count * count && (marked.has(key) || state.present[Math.floor(key / count)] && state.present[key % count])
  fill(models.ties, [...drawn].filter(visible).sort((a, b) => onTop(a) - onTop(b)).map(arrow))

  const [variable, low, high, silent] = ["variable", "low", "high", "silent"].map((name) => scene.data[name][0])
  const words = []
  const dark = document.documentElement.style.colorScheme === "dark"
  fill(models.nodes, xs.map((_, i) => {
    const [value, label, here] = [state.values[i], actors.data.label[i], state.present[i]]
    const [coloured, hollow] = [value !== undefined, Number.isNaN(value)]
    const share = coloured ? (value - low) / (high - low) : 1 / 3
    const about = [
      actors.data.group[i],
      coloured && `${variable} ${hollow ? "missing" : Number(value.toFixed(2))}`,
      silent[i] && "ties missing",
    ].filter(Boolean).join(", ")
    if (here && radius >= 8 && count <= MOST_LABELLED) {
      const inside = label.length <= 3
      const colour = hollow || !inside ? models.inks[+dark] : inkOn(shade(ramp, share))
      const font = `${Math.round(Math.max(9, Math.min(26, radius * (label.length < 3 ? 0.95 : 0.68))))}px`
      words.push({...spot(i, inside ? -0.5 : -radius - 7), text: label.slice(0, 12), colour, font})
    }
    const marker = here ? actors.data.marker[i] : "x"
    return {
      ...spot(i), label, marker, value: value ?? NaN, about: here ? about : "absent",
      size: radius * ({square: 1.8, diamond: 2.6, triangle: 2.4, x: 1.3}[marker] ?? 2),
      fill: `rgb(${shade(ramp, share)})`, alpha: hollow ? 0 : silent[i] ? 0.55 : 1, dash: silent[i] ? "dotted" : "solid",
    }
  }))
  const known = ({actor}) => actor >= 0 && actor < count
  const rings = [...Array.from(chosen.data.actor ?? [], (actor) => ({actor})), ...marks.rings ?? [], {actor: keyed, colour: models.keyboard}].filter(known)
  fill(models.rings, rings.map(({actor, colour}) => ({...spot(actor), size: 2.6 * radius + 6, colour: colour ?? models.selected})))
  fill(models.words, words)

  const named = {actor: keyed, text: String(actors.data.label[keyed]).slice(0, 12), colour: models.keyboard}
  const notes = [...marks.notes ?? [], ...words.length ? [] : [named]].filter(known)
  fill(models.notes, placed(notes, xs, ys, radius, width, height))
}

// Each note takes the side of its actor where it covers least. One that would cover another note is left out,
// so the most important come first.
function placed(notes, xs, ys, radius, width, height) {
  const type = Math.round(Math.max(12, Math.min(20, 0.58 * radius)))
  const overlap = (a, b) => Math.max(0, a.across + b.across - Math.abs(a.x - b.x)) * Math.max(0, a.down + b.down - Math.abs(a.y - b.y))
  const within = (value, half, room) => Math.max(half, Math.min(room - half, value))
  const boxes = []
  for (const {actor, from, text, colour} of notes) {
    const [across, down] = [0.3 * type * text.length + 6, 0.6 * type + 2]
    // Away from the arrow that the note is about, or else from the middle.
    const outwards = Math.sign(Math.trunc((ys[actor] - ys[from]) / radius)) || (ys[actor] < height / 2 ? -1 : 1)
    const sides = [[0, 1], [0, -1], [1, 0], [-1, 0], [0.7, 1], [-0.7, 1], [0.7, -1], [-0.7, -1]].map(([dx, dy], rank) => {
      const box = {
        x: within(xs[actor] + dx * (1.3 * radius + across + 2), across, width),
        y: within(ys[actor] + dy * outwards * (1.3 * radius + down + 2), down, height),
        across, down, text, colour,
      }
      const covered = (x, i) => (i === actor ? 10 : 1) * overlap(box, {x, y: ys[i], across: radius, down: radius})
      return {...box, cost: xs.reduce((total, x, i) => total + covered(x, i), rank)}
    })
    const free = sides.filter((box) => boxes.every((other) => !overlap(box, other)))
    if (free.length) boxes.push(free.reduce((best, box) => box.cost < best.cost ? box : best))
  }
  // Darkened, so that the white letters can be read.
  const behind = (colour) => `rgb(${levelsOf(colour).map((level) => Math.round(0.72 * level))})`
  return boxes.map(({x, y, text, colour}) => ({x: x / width, y: y / height, text, colour: behind(colour), font: `${type}px`}))
}
