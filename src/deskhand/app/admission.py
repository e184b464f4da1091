"""The door for new messages."""

from deskhand.app import App, part
from deskhand.app.storage import database
from deskhand.app.understanding import reader, training
from deskhand.desk.admission import Admission
from deskhand.desk.triage import Triage
from deskhand.understanding.urgency import Urgency


@part
def admission(app: App) -> Admission:
    triage = Triage(reader(app).glance, Urgency(training(app).intents.values()))
    built = Admission(triage, database(app), app.settings)
    app.closing.callback(built.close)
    return built
