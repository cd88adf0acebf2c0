"""Three kinds of cell in an adjacency matrix: no tie, not known, and not possible."""

import numpy as np
import param

import saomcore as sc
from saomlab.course.explorers.parts import LessonExplorer, note
from saomlab.text import Text, number


class Matrix(LessonExplorer):
    """A corner of the school's adjacency matrix, with one pupil silent and one absent."""

    zeros = param.Boolean(False, label="Type 0 for every ? and ×")

    embedded_height = None

    def corner(self) -> np.ndarray:
        school = sc.load_example("school")
        codes, present = school.tie_codes("friendship")[1], school.present()[:, 1]
        silent = (codes == sc.MISSING).sum(axis=1) > len(codes) / 2
        # The silent pupil whom most others name, so that the missing row plainly matters.
        quiet = int(np.argmax((codes == 1).sum(axis=0) * silent))
        admirers = np.flatnonzero(codes[:, quiet] == 1)
        closeness = (codes[admirers] == 1).sum(axis=0) * ~silent
        closeness[admirers] += len(codes)
        others = np.argsort(-closeness, kind="stable")[:6]
        chosen = np.insert(others, [2, 4], [quiet, np.flatnonzero(~present)[0]])
        corner = codes[np.ix_(chosen, chosen)]
        return np.where(corner == 1, 1, 0) if self.zeros else corner

    def outputs(self) -> dict[str, float]:
        described = sc.describe(sc.Data(friendship=sc.Network([self.corner()], missing=(sc.MISSING,))))
        wave = described.network_waves.iloc[0]
        return {name: float(wave[name]) for name in ("ties", "density", "reciprocity")}

    def picture(self) -> Text:
        self._text = Text()
        return self._text

    def redraw(self, changed: set[str]) -> None:
        marks = {
            1: ("1", "var(--simulated)", "a tie"),
            0: ("0", "transparent", "no tie"),
            sc.MISSING: ("?", "var(--exact)", "missing: the pupil did not answer"),
            sc.STRUCTURAL_ZERO: ("×", "var(--neutral)", "impossible: one of the two was not at the school"),
        }

        def cell(code: int) -> str:
            mark, colour, _ = marks[code]
            shade = f"color-mix(in srgb, {colour} 35%, transparent)"
            return f'<td style="text-align: center; background: {shade}">{mark}</td>'

        corner, outputs = self.corner().tolist(), self.outputs()
        names = "ABCDEFGH"[: len(corner)]
        rows = '<tr><td class="muted">from \\ to</td>' + "".join(f"<th>{name}</th>" for name in names)
        for sender, codes in enumerate(corner):
            cells = ("<td></td>" if sender == at else cell(code) for at, code in enumerate(codes))
            rows += f"</tr><tr><th>{names[sender]}</th>{''.join(cells)}"
        meanings = "".join(f"<tr>{cell(code)}<td>{words}</td></tr>" for code, (*_, words) in marks.items())
        self._text.html = f"""<div style="display: flex; flex-wrap: wrap; gap: 0.5em 3em; align-items: start">
            <table>{rows}</tr></table><div><table>{meanings}</table>
            <p role="status">Density: <b>{number(outputs["density"])}</b>.
            Ties returned: <b>{outputs["reciprocity"]:.0%}</b>.</p>
            {note("Some pupils of a simulated school.")}</div></div>"""
