//! The closed set of reasons, which tell apart the refusals that share a code. The comments are the reference's text.

use strum::{EnumIter, EnumMessage, IntoStaticStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, EnumMessage, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Reason {
    /// The load was stopped, or the server sent no content
    Aborted,
    /// The approval was used, has expired, or was for another call
    ApprovalSpent,
    /// The field does not take a value of that form or size
    BadValue,
    /// The browser blocked the request
    Blocked,
    /// The host gave no HTTP answer
    Broken,
    /// The browser closed
    BrowserClosed,
    /// The browser could not do it
    BrowserRefused,
    /// The client cancelled the call
    Cancelled,
    /// The TLS certificate is not trusted
    Certificate,
    /// The ref's place now shows other content
    ContentChanged,
    /// Something else lies over the target
    Covered,
    /// The frame belongs to another origin
    CrossOrigin,
    /// The person said no
    Declined,
    /// The origin is in `DENY_ORIGINS`
    DeniedOrigin,
    /// The element was redrawn in the middle of the action
    Detached,
    /// The page waits for an answer to its dialog
    Dialog,
    /// The control or the option is disabled
    Disabled,
    /// The host's name does not resolve
    Dns,
    /// The address is a download, not a page
    Download,
    /// The download was cut off or refused
    DownloadFailed,
    /// The browser's driver exited
    DriverExited,
    /// What a workflow's step expects did not come to hold
    Expectation,
    /// A file could not be read or written
    File,
    /// A stored file is malformed, or of a later version
    FileFormat,
    /// The ref's element is gone, or hidden
    Gone,
    /// The selector fits only what is hidden
    Hidden,
    /// The server asks for HTTP authentication
    HttpAuth,
    /// The server answered with an error status and no page
    HttpError,
    /// The site wants a person to pass a check
    HumanCheck,
    /// The session was closed after `IDLE_CLOSE_S`
    IdleClosed,
    /// Screenshots are off
    ImagesOff,
    /// `secret_ref` needs `--credential-injection`
    InjectionOff,
    /// The field did not keep what was asked
    InputDiscarded,
    /// The browser is still being installed or started
    Installing,
    /// A fault of Porthole's own
    InternalError,
    /// The browser would not submit the form
    InvalidForm,
    /// Closing the tab would end the person's browser
    LastTab,
    /// Link-local, multicast and cloud metadata addresses are always refused
    LinkLocal,
    /// The page went to another document
    Navigated,
    /// Another network error
    Network,
    /// The page holds no article
    NoArticle,
    /// The response's body is not at hand
    NoBody,
    /// There is no way to ask a person
    NoChannel,
    /// No download began
    NoDownload,
    /// No one option fits the value
    NoSuchOption,
    /// The target takes no text
    NotATextField,
    /// The target does not take the keyboard's focus
    NotFocusable,
    /// The session or the browser is offline
    Offline,
    /// The origin is not in `ALLOW_ORIGINS`
    Offlist,
    /// The path leads outside `ALLOWED_ROOTS`
    OutsideRoots,
    /// The port is Porthole's own
    OwnPort,
    /// The tool's pack was not launched
    PackNotLaunched,
    /// Earlier calls on the page are still running
    PageBusy,
    /// The page was closed
    PageClosed,
    /// A script held the page
    PageHung,
    /// The address is loopback or private, and was not opened, or a public page asked for it
    PrivateAddress,
    /// A private page asked for an address that the agent wrote into it
    PrivateData,
    /// The proxy did not connect
    Proxy,
    /// The field is read-only
    ReadOnly,
    /// The page could not be read
    ReaderFailed,
    /// A public name now points at a private address
    Rebinding,
    /// The address redirects in a loop, or to where a browser cannot go
    Redirects,
    /// The server refused the connection or the visit
    Refused,
    /// The page crashed
    RendererCrashed,
    /// The server closed the connection without an answer
    Reset,
    /// The page keeps redrawing under the target
    Restless,
    /// A rule from `set_routing` blocks the address
    RoutingRule,
    /// Only http, https and about:blank are opened
    Scheme,
    /// The script or the page's tool failed
    ScriptError,
    /// The script went over its limit of time, memory or size
    ScriptLimit,
    /// The session is sealed off from the network
    Sealed,
    /// The driver or the browser could not be fetched or started
    SetupFailed,
    /// The site wants a sign-in
    SignIn,
    /// The target changed while the person was asked, or as input arrived
    Swapped,
    /// Tesseract is not installed
    TesseractMissing,
    /// The server did not answer in time
    TimedOut,
    /// The TLS handshake failed
    Tls,
    /// The download is over the limit
    TooLarge,
    /// The page's tool is no longer as it was listed
    ToolChanged,
    /// The page no longer offers the tool
    ToolGone,
    /// Nothing tells the ref's element from its twins
    Twins,
    /// Nobody answered the prompt in time, or the client cancelled it
    Unanswered,
    /// No secret has that name
    UnknownSecret,
    /// No tool has that name
    UnknownTool,
    /// No point of the target can be brought under the pointer
    Unreachable,
    /// The page made a request that the recording does not hold
    Unrecorded,
    /// Browsers refuse to use the port
    UnsafePort,
    /// Playwright MCP's tool failed
    Upstream,
    /// The person is using the tab
    UserActive,
    /// The tab is not the agent's to write
    UserTabReadOnly,
    /// The workflow's file is not valid
    WorkflowFile,
    /// The site answered a workflow step's write with an error
    WriteRefused,
    /// The secret is not for this origin
    WrongOrigin,
}

impl Reason {
    /// As a result writes it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
