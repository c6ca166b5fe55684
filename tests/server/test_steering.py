import pytest

from tests.server.live import comments, theme_of


def spans(theme):
    return [(shown["id"], shown["start"], shown["end"]) for shown in theme["quotes"]]


def test_steering_lasts_through_later_texts_and_a_crash(start):
    server = start()
    server.post("s", comments())
    bus, bins, trees = (theme_of(server.summary("s"), topic) for topic in ("bus", "bins", "trees"))
    member = server.get(f"/streams/s/texts?theme={bus['id']}")["texts"][0]
    server.steer("s", action="rename", theme=bus["id"], label="Public transport")
    server.steer("s", action="reject", theme=bus["id"], quote=bus["quotes"][0])
    server.steer("s", action="pin", theme=bus["id"], quote={"id": member["id"], "start": 0, "end": 7, "text": "Forged"})
    server.steer("s", action="merge", theme=trees["id"], into=bins["id"])
    server.steer("s", action="hide", theme=bins["id"])
    server.post("s", comments(8, prefix="late-"))
    server.kill()

    server = start()
    summary = server.summary("s")
    themes = {theme["id"]: theme for theme in summary["themes"]}
    assert themes[bus["id"]]["label"] == "Public transport"
    assert [shown["text"] for shown in themes[bus["id"]]["quotes"] if shown.get("pinned")] == [member["text"][:7]]
    assert bus["quotes"][0]["text"] not in [shown["text"] for shown in themes[bus["id"]]["quotes"]]
    assert (summary["merged"][str(trees["id"])], themes[bins["id"]]["hidden"]) == (bins["id"], True)
    assert server.get(f"/streams/s/texts?theme={trees['id']}")["total"] == themes[bins["id"]]["count"]


def test_a_query_does_not_bring_back_a_rejected_quote(server, stream):
    first = server.summary(stream, "query=night+bus")["summary"][0]
    server.steer(stream, action="reject", theme=first["theme"], quote=first)
    assert first["text"] not in [shown["text"] for shown in server.summary(stream, "query=night+bus")["summary"]]


def test_steering_can_be_undone(server, stream):
    def bus():
        return theme_of(server.summary(stream, "fresh=false"), "bus")

    before = bus()
    last = before["quotes"][-1]
    for steering in ({"action": "rename", "label": "Buses"}, {"action": "hide"}, {"action": "pin", "quote": last}):
        server.steer(stream, theme=before["id"], **steering)
    assert (bus()["label"], bus()["hidden"], bus()["quotes"][0]["text"]) == ("Buses", True, last["text"])
    for steering in ({"action": "rename", "label": None}, {"action": "show"}, {"action": "unpin", "quote": last}):
        server.steer(stream, theme=before["id"], **steering)
    assert (bus()["label"], bus()["hidden"], spans(bus())) == (before["label"], False, spans(before))


@pytest.mark.parametrize(
    ("steering", "status"),
    [
        ({"action": "explode"}, 400),
        ({"action": "merge"}, 400),
        ({"action": "merge", "into": 999}, 404),
        ({"action": "rename", "label": "x" * 201}, 400),
        ({"action": "pin"}, 400),
        ({"action": "pin", "quote": {"id": "absent", "start": 0, "end": 3}}, 404),
        ({"action": "pin", "quote": {"id": "bins-0", "start": 0, "end": 3}}, 400),
        ({"action": "pin", "quote": {"id": "bus-0", "start": 0, "end": 999}}, 400),
    ],
)
def test_bad_steering_changes_nothing(server, stream, steering, status):
    before = server.summary(stream)
    theme = server.get(f"/streams/{stream}/texts/bus-0")["theme"]
    assert server.request("POST", f"/streams/{stream}/steering", steering | {"theme": theme}).status == status
    assert server.summary(stream) == before
