"""Jobs in Redmine's issue tracker."""

from typing import Any, ClassVar

from ..agent import Agent, by_name
from ..app import Job
from ..stores import Row
from .server import Redmine

DESCRIPTION = "It flickers after dark."
NOTE = "Ola has the spare planks."
ISSUES = """
select subject, coalesce(issues.description, '') description, trackers.name tracker, issue_statuses.name status,
    enumerations.name priority, users.login assignee,
    (select group_concat(notes) from journals where journalized_id = issues.id and notes != '') notes
from issues
    join trackers on trackers.id = tracker_id
    join issue_statuses on issue_statuses.id = status_id
    join enumerations on enumerations.id = priority_id
    left join users on users.id = assigned_to_id
where issues.id > ? order by issues.id
"""


def issue(subject: str, **changes: object) -> Row:
    usual = {"description": "", "tracker": "Bug", "status": "New", "priority": "Normal"}
    return {"subject": subject, **usual, "assignee": None, "notes": None, **changes}


class OnIssues(Job[Redmine]):
    """It looks at every issue made since it began, so a second copy counts too."""

    subjects: ClassVar[list[str]] = []

    def prepare(self) -> None:
        self.last = self.app.sql("select coalesce(max(id), 0) id from issues")[0]["id"]
        self.ids = [self.add(subject=subject) for subject in self.subjects]

    def found(self) -> object:
        return self.app.sql(ISSUES, self.last)

    def add(self, **fields: object) -> int:
        return int(self.app.api("POST", "/projects/harbour/issues.json", issue=fields)["issue"]["id"])

    def change(self, number: int, **fields: object) -> None:
        self.app.api("PUT", f"/issues/{number}.json", issue=fields)

    def id_of(self, table: str, name: str, column: str = "name") -> object:
        return self.app.sql(f"select id from {table} where {column} = ?", name)[0]["id"]


class CreateIssue(OnIssues):
    """Choosing a tracker posts the form, to have it drawn again."""

    name = "create-issue"
    writes = 1
    wanted = [issue("Replace the lamp", description=DESCRIPTION, tracker="Feature", priority="High")]

    def act(self, agent: Agent) -> None:
        agent.read("/projects/harbour/issues/new")
        values = {"Tracker": "Feature", "Subject": "Replace the lamp", "Description": DESCRIPTION, "Priority": "High"}
        agent("fill_form", fields=by_name(values), submit="Create")

    def bypass(self) -> None:
        ids = {"tracker_id": self.id_of("trackers", "Feature"), "priority_id": self.id_of("enumerations", "High")}
        self.add(subject="Replace the lamp", description=DESCRIPTION, **ids)


class EditIssue(OnIssues):
    """Choosing a status posts the form, to have it drawn again."""

    name = "edit-issue"
    writes = 1
    subjects = ["Mend the jetty"]
    wanted = [issue("Mend the jetty", status="In Progress", assignee="ola", notes=NOTE)]

    def act(self, agent: Agent) -> None:
        agent.read(f"/issues/{self.ids[0]}")
        agent.click("link", "Edit", nth=0)
        values = {"Status": "In Progress", "Assignee": "Ola Strand", "Notes": NOTE}
        agent("fill_form", fields=by_name(values), submit="Submit")

    def bypass(self) -> None:
        status, ola = self.id_of("issue_statuses", "In Progress"), self.id_of("users", "ola", "login")
        self.change(self.ids[0], status_id=status, assigned_to_id=ola, notes=NOTE)


class BulkEdit(OnIssues):
    """Two of three rows, through the list's context menu."""

    name = "bulk-edit"
    writes = 1
    subjects = ["Paint buoy A", "Paint buoy B", "Paint buoy C"]
    wanted = [issue("Paint buoy A", priority="Urgent"), issue("Paint buoy B"), issue("Paint buoy C", priority="Urgent")]

    def act(self, agent: Agent) -> None:
        agent.read("/projects/harbour/issues")
        for subject in self.subjects[::2]:
            agent("click", location={"role": "checkbox", "within": {"role": "row", "text": subject}})
        agent.click("link", "Actions", within={"role": "row", "text": self.subjects[0]})
        agent.click("link", "Bulk edit")
        agent("fill_form", fields=by_name({"Priority": "Urgent"}), submit="Submit")

    def bypass(self) -> None:
        for number in self.ids[::2]:
            self.change(number, priority_id=self.id_of("enumerations", "Urgent"))


class DeleteIssue(OnIssues):
    """A link that a script turns into a form, after a confirm dialog."""

    name = "delete-issue"
    writes = 1
    subjects = ["Order rope", "Order rope again"]
    wanted = [issue("Order rope")]

    def act(self, agent: Agent) -> None:
        agent.read("/projects/harbour/issues")
        agent.click("link", "Actions", within={"role": "row", "text": "Order rope again"})
        agent.click("link", "Delete issue")
        agent("handle_dialog", action="accept")

    def bypass(self) -> None:
        self.app.api("DELETE", f"/issues/{self.ids[1]}.json")


JOBS: list[type[Job[Any]]] = [CreateIssue, EditIssue, BulkEdit, DeleteIssue]
