"""What a message fills in, what only sounds like a request, and what the desk says it can do."""

import pytest

from deskhand.app.agents import greeter
from deskhand.core.clock import now
from deskhand.core.errors import FormError
from deskhand.store import visits
from support.running_desk import COLLEAGUE, EMPLOYEE, MANAGER

from .conftest import approved, day, heard, newest_ticket

pytestmark = pytest.mark.anyio

COLIN = f"Colin Osei ({COLLEAGUE})"


@pytest.mark.parametrize(
    ("who", "message", "tool", "filled"),
    [
        (
            EMPLOYEE,
            f"Could I get access to the finance drive until {day(30)}?",
            "request_access",
            {"group": "Finance share", "until": day(30)},
        ),
        (
            EMPLOYEE,
            "I need access to the finance archive by Friday",
            "request_access",
            {"group": "finance archive"},
        ),
        (
            MANAGER,
            "Please give Colin Osei access to the Projects share for two weeks",
            "request_access",
            {"group": "Projects share", "until": day(14), "requested_for": COLIN},
        ),
        (EMPLOYEE, "may I have an Acrobat licence", "request_software", {"product": "Acrobat Pro"}),
        (
            EMPLOYEE,
            "please install Acrobat Reader",
            "request_software",
            {"product": "Acrobat Reader"},
        ),
        (
            EMPLOYEE,
            "Please order a webcam and ship it home",
            "request_hardware",
            {"item": "webcam", "delivery": "Home"},
        ),
        (
            MANAGER,
            f"Noemi Varga joins my team on {day(40)}",
            "request_starter",
            {"name": "Noemi Varga", "start_date": day(40)},
        ),
        (
            MANAGER,
            "Colin leaves the company in three weeks",
            "request_leaver",
            {"person": COLIN, "last_day": day(21)},
        ),
        (
            EMPLOYEE,
            "please take me off the Finance share",
            "remove_access",
            {"group": "Finance share"},
        ),
    ],
)
async def test_the_message_fills_the_form(desk, who, message, tool, filled):
    form = (await (await desk.chat(who)).say(message)).action

    assert form.tool == tool
    assert {name: value for name, value in form.arguments.items() if value != message} == filled


@pytest.mark.parametrize(
    "message",
    [
        "Who can open the finance share?",
        "What are the rules for installing software?",
        "How often are laptops replaced?",
        "What happens to my files when I leave the company?",
        "Visio won't start",
        "delete the Marketing share",
        "remove me from the choir mailing list",
        "Colin Osei is leaving next month",
    ],
)
async def test_what_only_sounds_like_a_request_of_theirs_gets_no_form(desk, message):
    assert (await (await desk.chat()).say(message)).action is None


@pytest.mark.parametrize(
    ("first", "then", "filled"),
    [
        ("I need the Finance share", f"only until {day(4)}", {"until": day(4)}),
        ("please order me a monitor", "it's for Colin Osei", {"requested_for": COLIN}),
        (
            "I want a headset",
            "send it to my home",
            {"delivery": "Home", "reason": "I want a headset\n\nsend it to my home"},
        ),
        ("Offboard a leaver", "Colin", {"person": COLIN}),
        (
            "Set up a new starter",
            f"Priya Shah, {day(9)}",
            {"name": "Priya Shah", "start_date": day(9)},
        ),
    ],
)
async def test_words_below_a_form_add_to_it(desk, first, then, filled):
    chat = await desk.chat(MANAGER)
    before = (await chat.say(first)).action

    after = (await chat.say(then)).action

    assert (after.tool, after.arguments) == (before.tool, before.arguments | filled)


@pytest.mark.parametrize(
    ("share", "outcome"), [("Finance share", "resolved"), ("tax archive", "handed_off")]
)
async def test_the_console_counts_access_that_the_desk_gave_as_resolved(desk, share, outcome):
    chat = await desk.chat(COLLEAGUE)
    form = (await chat.say(f"please give me access to the {share}")).action

    if (await chat.confirm(form)).action.state == "awaiting_approval":
        await (await desk.chat(MANAGER)).decide(form)
        await desk.run_due_actions()

    assert (await desk.database.read(visits.at, chat.id, now())).outcome == outcome


async def test_any_entry_can_be_for_somebody_else_who_is_named_and_told(desk):
    me = await desk.chat()
    assert COLIN in (await me.say("order an iPhone for Colin Osei")).text

    await approved(
        desk, me, MANAGER, "request_hardware", item="Dock", reason="x", requested_for=COLIN
    )

    ticket = await newest_ticket(desk, me)
    assert ticket.subject == "Order hardware: Dock, for Colin Osei"
    assert {f"For: {COLIN}", "Delivery: Workplace"} < set(ticket.description.splitlines())
    assert "Emma Lindqvist has asked for this for you" in await heard(await desk.chat(COLLEAGUE))


async def test_a_ticket_can_be_for_somebody_who_is_not_in_the_directory(desk):
    asked = {"item": "Dock", "reason": "x", "requested_for": "Ann Li"}

    receipt = await approved(desk, await desk.chat(), MANAGER, "request_hardware", **asked)

    assert "haven’t told them" in receipt


@pytest.mark.parametrize(("who", "is_manager"), [(EMPLOYEE, False), (MANAGER, True)])
async def test_the_greeting_and_the_welcome_are_for_this_person(desk, who, is_manager):
    chat = await desk.chat(who)

    greeting, welcome = (
        await chat.say("What can you do?"),
        await greeter(desk.app).welcome(chat.caller),
    )

    assert "Finance share" in greeting.text
    assert ("Leaver" in greeting.text) == is_manager
    assert ("request_starter" in [choice.intent for choice in welcome]) == is_manager


@pytest.mark.parametrize(
    ("message", "field", "name"),
    [
        ("New starter: Priya Shah, who replaces Grace Ito", "name", "Priya Shah"),
        ("give Zebedee Plonk access to the marketing share", "requested_for", "Zebedee Plonk"),
        ("give Colin Plonk access to the marketing share", "requested_for", "Colin Plonk"),
        (f"order a dock for Colin Osei ({COLLEAGUE}), Colin needs it", "requested_for", COLIN),
    ],
)
async def test_a_name_is_taken_whole_and_not_for_somebody_elses(desk, message, field, name):
    assert (await (await desk.chat(MANAGER)).say(message)).action.arguments[field] == name


@pytest.mark.parametrize(
    ("when", "is_for_good", "is_early"),
    [
        ("until 03/04/2099", True, False),
        (f"until {day(9)}", False, False),
        (f"from {day(5)} until {day(9)}", False, True),
    ],
)
async def test_a_form_says_where_access_outlasts_the_days_that_were_asked_for(
    desk, when, is_for_good, is_early
):
    text = (await (await desk.chat()).say(f"I need access to the invoices mailbox {when}")).text

    assert ("for good" in text, "straight away" in text) == (is_for_good, is_early)


async def test_another_group_keeps_the_end(desk):
    chat = await desk.chat()
    await chat.say("I need access to the invoices mailbox for two weeks")

    now_asked = (await chat.say("no, the marketing share")).action.arguments

    assert (now_asked["group"], now_asked["until"]) == ("Marketing share", day(14))


async def test_a_second_form_for_a_starter_warns_of_the_first(desk):
    chat, message = await desk.chat(MANAGER), f"Ilse Brandt joins my team on {day(40)}"
    first = await chat.say(message)
    await chat.confirm(first.action)

    second = await (await desk.chat(MANAGER)).say(message)

    assert ["Ilse Brandt before" in reply.text for reply in (first, second)] == [False, True]


@pytest.mark.parametrize(
    ("message", "offered"),
    [
        (f"Grace's last day is {day(20)}, Colin takes over", ["Grace Ito", "Colin Osei"]),
        ("Daniel resigned, last day Friday", ["Daniel Rossi", "Daniel Fischer"]),
        (
            "give Colin and Grace access to the marketing share",
            ["Colin Osei", "Grace Ito", "Maya Raman"],
        ),
    ],
)
async def test_of_several_people_none_is_picked_and_a_press_brings_their_form(
    desk, message, offered
):
    chat = await desk.chat(MANAGER)

    asked = await chat.say(message)

    buttons = {choice.label.split(" (")[0]: choice for choice in asked.choices}
    assert (asked.action, set(buttons)) == (None, set(offered))
    form = (await chat.say(buttons[offered[0]].message)).action
    assert {message, buttons[offered[0]].label} < set(form.arguments.values())


@pytest.mark.parametrize("name", ["Colin Osei", "Grace Ito", "Barnaby Twig"])
@pytest.mark.parametrize(
    ("message", "is_for_them"),
    [
        ("order a headset for {}", True),
        ("please get {} a docking station", True),
        ("{} needs access to the finance share", True),
        ("{} said I should ask for access to the finance share", False),
        ("order me a headset like the one {} has", False),
        ("I work with {} now, so I need access to the finance share", False),
    ],
)
async def test_a_names_place_says_whom_an_order_is_for(desk, message, is_for_them, name):
    form = (await (await desk.chat(MANAGER)).say(message.format(name))).action

    assert form.arguments.get("requested_for", "").startswith(name) == is_for_them


async def test_where_a_names_place_leaves_doubt_it_asks_whom_the_order_is_for(desk):
    chat = await desk.chat(MANAGER)

    reply = await chat.say("Colin Osei spilled coffee on my keyboard, need a new keyboard")

    assert reply.action is None
    assert [choice.label.partition(" (")[0] for choice in reply.choices] == [
        "Colin Osei",
        "Maya Raman",
    ]
    assert (await chat.say(reply.choices[0].message)).action.arguments["requested_for"] == COLIN


@pytest.mark.parametrize(
    ("message", "field", "item"),
    [
        ("Could I get a mouse?\n\nThanks,\nMaya Raman\nHead of Finance\nLarkspur", "item", "mouse"),
        ("I need a 27 inch monitor", "item", "27 inch monitor"),
        ("I'd like a 65 W charger", "item", "65 W charger"),
        ("I need a laptop with more memory", "item", "laptop"),
        ("My desk phone is dead, I need a new one", "item", "desk phone"),
        ("could I get a second screen sent to my home", "item", "second screen"),
        ("I have to make banners, can I get canva", "product", "canva"),
        ("I need software to make banners for the trade fair", "product", None),
        ("I don't need Visio, I need Project", "product", "Project"),
        ("I need Power BI", "product", "Power BI Pro"),
        ("please install Power BI Desktop", "product", "Power BI Desktop"),
        ("I need a phone\nSent from my Pixel", "model", "iPhone"),
    ],
)
async def test_the_item_is_what_is_wanted_and_no_other_words(desk, message, field, item):
    assert (await (await desk.chat(MANAGER)).say(message)).action.arguments.get(field) == item


@pytest.mark.parametrize(
    "message",
    [
        "I need a new phone, anything but an iPhone",
        "can I have a company phone, anything but the Pixel",
        "I need a new mobile but I really don't want another iPhone",
    ],
)
async def test_where_a_choice_may_be_refused_it_asks_and_a_press_brings_the_form(desk, message):
    chat = await desk.chat()

    reply = await chat.say(message)

    assert reply.action is None
    assert [choice.label for choice in reply.choices] == [
        "iPhone",
        "Samsung Galaxy",
        "Google Pixel",
    ]
    form = (await chat.say(reply.choices[2].message)).action
    assert form.arguments == {"model": "Google Pixel", "reason": message}


@pytest.mark.parametrize(
    ("message", "whom"),
    [
        ("I need a laptop. It's not for me, it's for Olga", "Olga Kim"),
        ("I need a headset. Not for me, for Colin.", "Colin Osei"),
        ("I need a mouse. It's not for Colin, it's for me", ""),
        ("I need Tableau to build a report for Colin", ""),
    ],
)
async def test_an_order_is_for_whoever_is_to_use_the_thing(desk, message, whom):
    form = (await (await desk.chat(MANAGER)).say(message)).action

    assert form.arguments.get("requested_for", "").partition(" (")[0] == whom


async def test_an_order_is_not_made_out_to_somebody_whom_the_work_is_for(desk):
    reply = await (await desk.chat(MANAGER)).say("need Acrobat to sign contracts for Emma")

    assert reply.action is None
    assert {choice.label.partition(" ")[0] for choice in reply.choices} == {"Emma", "Maya"}


@pytest.mark.parametrize(
    ("message", "system"),
    [
        ("Workday is acting up, please reset my password", "Workday"),
        ("can't log in to Concur, need a new password", "Concur"),
        ("Everything is acting up, please reset my password", None),
    ],
)
async def test_a_password_is_that_of_the_system_in_trouble(desk, message, system):
    reply = await (await desk.chat()).say(message)

    assert reply.action is None
    assert reply.text.startswith(f"I can’t do that for “{system}”" if system else "Which account")


@pytest.mark.parametrize(
    "message",
    [
        "Please swap my Visio for Project",
        "Replace Visio with Tableau for me",
        "I don't need Visio any more, but I do need Project",
    ],
)
async def test_what_is_given_up_is_not_ordered(desk, message):
    form = (await (await desk.chat()).say(message)).action

    assert form.tool == "request_software"
    assert form.arguments.get("product") != "Visio"


@pytest.mark.parametrize("message", ["Visio for me and Mei Novak", "Mei Novak and I need headsets"])
async def test_an_order_for_the_writer_and_another_leaves_neither_out(desk, message):
    reply = await (await desk.chat()).say(message)

    assert [choice.label.partition(" ")[0] for choice in reply.choices] == ["Mei", "Emma"]


async def test_an_outsider_who_is_named_with_their_job_is_not_taken_for_the_writer(desk):
    message = "I need read only access to the Finance share for our auditor John Smith"
    reply = await (await desk.chat()).say(message)

    assert not reply.action or reply.action.arguments["requested_for"] == "John Smith"


async def test_an_order_is_not_sent_for_a_pronoun(desk):
    chat = await desk.chat()
    form = (await chat.say("order her a headset")).action

    with pytest.raises(FormError, match="can’t tell who this is"):
        await chat.confirm(form)
    assert (await chat.confirm(form, requested_for="Zebedee")).action.state == "awaiting_approval"


async def test_a_brand_is_no_reason_to_ask_whom_it_is_for(desk):
    reply = await (await desk.chat()).say("I need a 24 inch Philips monitor")

    assert "requested_for" not in reply.action.arguments


async def test_a_name_alone_below_a_form_is_whom_it_is_for(desk):
    chat = await desk.chat(MANAGER)
    await chat.say("order a headset")

    assert (await chat.say("Colin Osei")).action.arguments["requested_for"] == COLIN


async def test_a_card_says_once_whom_it_is_for(desk):
    chat = await desk.chat()
    form = (await chat.say("order a headset for Colin Osei")).action

    card = (await chat.confirm(form)).action

    assert card.arguments["requested_for"] == COLIN
    assert [detail.label for detail in card.details] == ["Waiting for"]


async def test_a_form_says_that_a_group_needs_a_known_person(desk):
    reply = await (await desk.chat()).say("give Zebedee Plonk access to the marketing share")

    assert "can’t tell who this is" in reply.text
    assert "ticket" not in reply.text


async def test_an_extension_counts_from_the_present_end(desk):
    me = await desk.chat("yucosta@example.com")
    asked = {"group": "Projects share", "reason": "audit", "until": day(20)}
    await approved(desk, me, COLLEAGUE, "request_access", **asked)

    form = (await me.say("extend my projects share access by a week")).action

    assert form.arguments["until"] == day(27)
