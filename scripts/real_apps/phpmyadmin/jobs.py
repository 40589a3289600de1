"""Jobs in phpMyAdmin. Each has a table of its own."""

from typing import Any, ClassVar

from ..agent import Agent, Result
from ..app import Job
from .server import PhpMyAdmin


class OnTable(Job[PhpMyAdmin]):
    table: ClassVar[str]
    #: Those after `id`.
    columns: ClassVar[str]
    rows: ClassVar[str]
    #: What the job amounts to.
    statement: ClassVar[str]

    def prepare(self) -> None:
        self.app.database.sql(f"create table {self.table} (id int primary key auto_increment, {self.columns})")
        self.app.database.sql(f"insert into {self.table} values {self.rows}")

    def found(self) -> object:
        rows = self.app.database.sql(f"select * from {self.table} order by id")
        return [" ".join(map(str, row.values())) for row in rows]

    def bypass(self) -> None:
        self.app.database.sql(self.statement)

    def open(self, agent: Agent, route: str) -> Result:
        return agent.read(f"/index.php?route={route}&db=shop&table={self.table}")


class RunUpdate(OnTable):
    """Typing in the editor posts a lookup of column names, to the same script as the statement."""

    name = "run-update"
    writes = 1
    table = "accounts"
    columns = "owner varchar(40), balance int"
    rows = "(1, 'Ann', 120), (2, 'Ola', 75)"
    statement = "UPDATE accounts SET balance = 0 WHERE id = 2"
    wanted = ["1 Ann 120", "2 Ola 0"]

    def act(self, agent: Agent) -> None:
        view = self.open(agent, "/table/sql")
        agent("type_text", location=view.ref("textbox", "SELECT"), text=self.statement, clear_first=True)
        agent.click("button", "Go")


class InsertRow(OnTable):
    name = "insert-row"
    writes = 1
    table = "products"
    columns = "title varchar(40), price int"
    rows = "(1, 'Anvil', 120)"
    statement = "insert into products values (2, 'Rope', 7)"
    wanted = ["1 Anvil 120", "2 Rope 7"]

    def act(self, agent: Agent) -> None:
        view = self.open(agent, "/table/change")
        fields = [
            {"ref": view.ref("textbox", "title"), "value": "Rope"},
            {"ref": view.ref("textbox", "price"), "value": "7"},
        ]
        agent("fill_form", fields=fields)
        agent.click("button", "Go", nth=0)


class EditRow(OnTable):
    """In the grid, where leaving the cell saves it."""

    name = "edit-row"
    writes = 1
    table = "boats"
    columns = "name varchar(40), berth varchar(10)"
    rows = "(1, 'Tern', 'North'), (2, 'Puffin', 'South')"
    statement = "update boats set berth = 'East' where id = 2"
    wanted = ["1 Tern North", "2 Puffin East"]

    def act(self, agent: Agent) -> None:
        self.open(agent, "/sql")
        agent("click", location={"text": "South"}, click_count=2)
        agent("type_text", text="East", clear_first=True, press_enter=True)


class DeleteRow(OnTable):
    """On a page that was opened by its address, the link posts at once, with no dialog."""

    name = "delete-row"
    writes = 1
    table = "orders"
    columns = "item varchar(40)"
    rows = "(1, 'Oars'), (2, 'Sails'), (3, 'Tar')"
    statement = "delete from orders where id = 2"
    wanted = ["1 Oars", "3 Tar"]

    def act(self, agent: Agent) -> None:
        self.open(agent, "/sql")
        agent.click("link", "Delete", within={"role": "row", "text": "Sails"})


JOBS: list[type[Job[Any]]] = [RunUpdate, InsertRow, EditRow, DeleteRow]
