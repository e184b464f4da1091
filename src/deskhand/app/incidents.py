"""Known incidents, and bursts of reports."""

from deskhand.app import App, part
from deskhand.app.embeddings import embedder, example_cache
from deskhand.app.languages import is_prepared, languages, multilingual_cache, teller
from deskhand.app.ledger import notifier, own_ledger, own_rights
from deskhand.app.people import people
from deskhand.app.queue import queue
from deskhand.app.storage import database
from deskhand.app.systems import tickets
from deskhand.core.later import Job
from deskhand.core.sentences import ENGLISH
from deskhand.desk.actions.execution import Execution
from deskhand.desk.incidents.bursts import Bursts
from deskhand.desk.incidents.news import News
from deskhand.desk.incidents.service import IncidentDesk
from deskhand.desk.incidents.topics import Topics
from deskhand.understanding.bridge import Bridge


@part
def incidents(app: App) -> IncidentDesk:
    group = app.settings.service_desk_group
    ledger, seconds = own_ledger(app), app.settings.actions.run_seconds
    execution = Execution(database(app), ledger, people(app), own_rights(app), seconds)
    return IncidentDesk(database(app), queue(app), ledger, execution, bursts(app), group)


@part
def topics(app: App) -> Topics:
    if not languages(app).are_several:
        return Topics(embedder(app), example_cache(app))
    tells = teller(app)

    def is_foreign(text: str) -> bool:
        is_listed = tells.language_of(text) in set(app.settings.languages) - {ENGLISH}
        return is_listed and is_prepared(app)

    english = example_cache(app)
    return Topics(Bridge(english, multilingual_cache(app), is_foreign), english)


@part
def bursts(app: App) -> Bursts:
    settings = app.settings.incidents
    return Bursts(database(app), queue(app), notifier(app), people(app), topics(app), settings)


def incident_jobs(app: App) -> list[Job]:
    news = News(database(app), notifier(app), people(app), tickets(app))
    return [bursts(app).job(), *news.jobs()]
