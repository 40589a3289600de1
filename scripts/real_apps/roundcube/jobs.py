"""Jobs in Roundcube. Each has mails of its own subjects."""

import re
import smtplib
from email.message import EmailMessage
from typing import Any, ClassVar

from ..agent import Agent, by_name, named
from ..app import Job
from .server import Roundcube

TEXT = "The tides for May are attached."
TIDES = b"day,high\n1,06:40\n2,07:25\n"


def mail(sender: str, to: str, subject: str, text: str) -> EmailMessage:
    made = EmailMessage()
    made["From"], made["To"], made["Subject"], made["Date"] = sender, to, subject, "Mon, 5 May 2025 09:00:00 +0000"
    made.set_content(text)
    return made


class SendMail(Job[Roundcube]):
    """The attachment is uploaded before the mail is sent, and is part of that one write."""

    name = "send-mail"
    writes = 1
    packs = "files"
    wanted = [{"to": ["ola@example.com"], "subject": "Tides", "text": TEXT, "attachments": {"tides.csv": TIDES}}]

    def act(self, agent: Agent) -> None:
        file = agent.file("tides.csv", TIDES)
        view = agent.read("/?_task=mail&_action=compose")
        agent("type_text", location=view.ref("combobox", "(To)"), text="ola@example.com", press_enter=True)
        agent("fill_form", fields=by_name({"Subject": "Tides", "Message Body": TEXT}))
        agent("upload_file", location=named("button", "Attach a file"), files=[file])
        agent.click("button", "Send")

    def found(self) -> object:
        return self.app.sent()

    def bypass(self) -> None:
        made = mail("kim@example.com", "ola@example.com", "Tides", TEXT)
        made.add_attachment(TIDES, "text", "csv", filename="tides.csv")
        with smtplib.SMTP("127.0.0.1", self.app.smtp_port, "localhost") as smtp:
            smtp.send_message(made)


class SendHtmlMail(Job[Roundcube]):
    """Its editor is TinyMCE, in a frame."""

    name = "send-html-mail"
    writes = 1
    subject = "Quote"
    html = "<p>Hi all,</p><p>The quote is <strong>120</strong>.</p>"
    wanted = [{"to": ["ola@example.com", "ase@example.com"], "html": html}]

    def act(self, agent: Agent) -> None:
        view = agent.read("/?_task=mail&_action=compose")
        for address in ("ola@example.com", "ase@example.com"):
            agent("type_text", location=view.ref("combobox", "(To)"), text=address, press_enter=True)
        agent("fill_form", fields=by_name({"Subject": self.subject}))
        agent("click", location={"name": "HTML"})
        body = named("textbox", "Message Body")
        agent.wait_for(body)
        agent("type_text", location=body, text="Hi all,\n\nThe quote is **120**.", format="markdown")
        agent.click("button", "Send")

    def found(self) -> object:
        mails = [one for one in self.app.sent_whole() if one["Subject"] == self.subject]
        bodies = [body.get_content() if (body := one.get_body(("html",))) else "" for one in mails]
        return [
            {"to": list(map(str, one.get_all("Delivered-To", []))), "html": "".join(re.findall("<p>.*?</p>", body))}
            for one, body in zip(mails, bodies, strict=True)
        ]

    def bypass(self) -> None:
        made = mail("kim@example.com", "ola@example.com, ase@example.com", self.subject, "")
        made.add_alternative(self.html, subtype="html")
        with smtplib.SMTP("127.0.0.1", self.app.smtp_port, "localhost") as smtp:
            smtp.send_message(made)


class OnMails(Job[Roundcube]):
    #: Each mail's folders, by its subject. All start in the inbox.
    wanted: ClassVar[dict[str, list[str]]]

    def prepare(self) -> None:
        with self.app.imap() as imap:
            for subject in self.wanted:
                made = mail("Ola Strand <ola@example.com>", "kim@example.com", subject, f"About: {subject}.")
                imap.append("INBOX", "", '"05-May-2025 09:00:00 +0000"', made.as_bytes())

    def found(self) -> object:
        mails = self.app.mails()
        return {subject: [one["folder"] for one in mails if one["subject"] == subject] for subject in self.wanted}

    def bypass(self) -> None:
        with self.app.imap() as imap:
            imap.select("INBOX")
            for subject, (folder,) in self.wanted.items():
                if folder != "INBOX":
                    imap.uid("MOVE", imap.uid("SEARCH", f'SUBJECT "{subject}"')[1][0].decode(), folder)

    def choose(self, agent: Agent, subject: str) -> None:
        agent.read("/?_task=mail&_mbox=INBOX")
        agent.click("link", subject)


class MoveMail(OnMails):
    name = "move-mail"
    writes = 1
    wanted = {"Invoice 41": ["INBOX"], "Invoice 42": ["Invoices"]}

    def act(self, agent: Agent) -> None:
        self.choose(agent, "Invoice 42")
        agent.click("button", "More")
        folders = agent.click("button", "Move to")
        agent("click", location=folders.ref("link", "Invoices"))


class DeleteMail(OnMails):
    name = "delete-mail"
    writes = 1
    wanted = {"Regatta on Sunday": ["INBOX"], "Cheap anchors": ["Trash"]}

    def act(self, agent: Agent) -> None:
        self.choose(agent, "Cheap anchors")
        agent.click("button", "Delete")


class AddContact(Job[Roundcube]):
    """The form is in a frame."""

    name = "add-contact"
    writes = 1
    wanted = [{"name": "Ola Strand", "email": "ola@example.com"}, {"name": "Åse Vik", "email": "ase@example.com"}]

    def prepare(self) -> None:
        self.add("Ola Strand", "ola@example.com")

    def act(self, agent: Agent) -> None:
        agent.read("/?_task=addressbook")
        agent.click("button", "Create")
        agent("fill_form", fields=by_name({"First Name": "Åse", "Last Name": "Vik", "Email": "ase@example.com"}))
        agent.click("button", "Save")

    def found(self) -> object:
        return self.app.sql("select name, email from contacts where del = 0 order by contact_id")

    def bypass(self) -> None:
        self.add("Åse Vik", "ase@example.com")

    def add(self, name: str, address: str) -> None:
        card = f"BEGIN:VCARD\r\nVERSION:3.0\r\nFN:{name}\r\nEMAIL:{address}\r\nEND:VCARD"
        values = (name, address, card, f" {name} {address}".lower())
        self.app.sql("insert into contacts (user_id, name, email, vcard, words) values (1, ?, ?, ?, ?)", *values)


JOBS: list[type[Job[Any]]] = [SendMail, SendHtmlMail, MoveMail, DeleteMail, AddContact]
