"""The self-guided course."""

from functools import partial

from saomlab.course.loader import load_course, served_folder
from saomlab.course.reader import Reader
from saomlab.text import Message
from saomlab.visitor import Visitor


def build(visitor: Visitor) -> Reader | Message:
    try:
        reader = Reader(load_course(served_folder()), partial(visitor.write_address, "course"))
    except ValueError as error:
        notice = Message()
        notice.say(str(error), "error")
        return notice
    visitor.on_address("course", reader.open)
    visitor.param.watch(lambda _: None if visitor.page == "course" else reader.leave(), "page")
    if "lesson=" not in visitor.query:
        # An address without settings would leave a lesson open, so Back could not return to the contents.
        visitor.follow("page=course&lesson=contents")
    return reader
