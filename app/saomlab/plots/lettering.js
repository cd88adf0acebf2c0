// Gives words in a figure the shade of their colour that can be read on the theme that is on.
if (plot.labLettered) return
plot.labLettered = true
const shade = () => {
  const dark = document.documentElement.style.colorScheme === "dark"
  glyphs.forEach((glyph, k) => glyph.setv({text_color: {value: inks[k][+dark]}}, {sync: false}))
}
const until = new AbortController()
addEventListener("lab-theme", () => plot.document ? shade() : (until.abort(), plot.labLettered = false), until)
shade()
