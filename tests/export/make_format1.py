"""How format1.saomlab was made: `python -m tests.export.make_format1`. Its data are simulated or made up.

The file stands for the projects that users have saved, so once the format is released it is never renewed.
"""

import saomcore as sc
from tests.export.test_project import FORMAT_1, classes_with_gaps, every_option

EVERY_KIND_OF_TERM = [
    "ties ~ density + endow(recip) + gwespFF + outTrunc(p=3) + X(near) + simX(pay):recip + outRate",
    "mood ~ linear + avAlt(ties)",
    "score ~ feedback + intercept + effFrom(pay)",
]


def project():
    pupils = sc.load_example("class")
    unused = dict.fromkeys(pupils.keys() - {"friendship", "sex"})
    data = pupils.replace(**unused).select(waves=[1, 2]).described(true_params=None)
    small = sc.SAOM("friendship ~ density + recip", data)
    every = sc.SAOM(EVERY_KIND_OF_TERM, every_option(), max_outdegree=3, restrict=False, sde_steps=20)
    classes = sc.SAOM("ties ~ density", classes_with_gaps(30))
    good, options = small.fit(seed=1), {"fixed": {"friendship: recip": 1.5}, "conditional": True}
    fits = {
        "reciprocity": good,
        "conditional": small.fit(seed=1, start_params=good.params, **options),
        "collinear": small.replace("friendship ~ density + egoX(sex) + altX(sex) + diffX(sex)").fit(seed=1),
        "no runs": sc.Fit(every, every.design.theta(every.start_params), None, "It was never run.", seed=3),
    }
    models = {"reciprocity": small, "every option": every, "classes": classes}
    return sc.Project(data, models, fits, {"simulation": 7}, "Format 1, simulated", {"reciprocity": options})


if __name__ == "__main__":
    made = project()
    made.save(FORMAT_1)
    for name in ("reciprocity", "conditional"):
        print(name, made.fits[name].params.round(6).tolist(), made.fits[name].bse.round(6).tolist())
