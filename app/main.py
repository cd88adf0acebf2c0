"""What `panel serve app` runs, once for each visitor."""

from saomlab.startup import open_session

open_session().servable()
