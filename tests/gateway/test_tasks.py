"""A task's life in the real host, with memflush's clock moved by the test."""


def test_a_task_is_brought_up_on_its_day_and_closed_from_the_chat(gateway, model, session, request):
    request.addfinalizer(lambda: gateway.move_clock(0))

    def brief(name, text):
        gateway.say(f"{session}-{name}", text)
        return model.seen("chat", text)[-1].brief

    gateway.say(session, "I will post the parcel to Ilse the day after tomorrow.")
    gateway.say(session, "/flush")
    gateway.wait_for_note("- [ ] I will post the parcel")
    assert "parcel" not in brief("early", "Topic weather. It is foggy.")

    gateway.move_clock(2)
    assert "I will post the parcel to Ilse" in brief("due", "Topic weather. It is misty.")
    assert "parcel" not in brief("due", "Topic weather. It is hazy.")
    assert "Closed: I will post the parcel" in gateway.say(f"{session}-due", "that's done")
    assert "- [x] I will post the parcel" in gateway.notes()

    gateway.move_clock(3)
    assert "parcel" not in brief("after", "Topic weather. It is bright.")
    assert "parcel" not in model.seen("chat", "It is bright")[-1].standing
    assert "parcel" not in gateway.say(session, "/memflush agenda")
