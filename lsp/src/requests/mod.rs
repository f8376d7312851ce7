//! Sends each request to its handler, and gives handlers their files.

mod navigation;
mod structure;
mod testing;
mod writing;

use std::collections::HashMap;

use lsp_server::ErrorCode;
use lsp_types::request::*;
use lsp_types::{Location, TextDocumentPositionParams, Uri};
use serde_json::Value;
use turnwright_compiler::editor::{self, Document};

pub use structure::legend;
pub use testing::COMMANDS;

use crate::files::{self, Name};
use crate::positions::Lines;
use crate::server::Server;
use crate::workspace::Pack;

pub struct Refusal(pub ErrorCode, pub String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Refusal {
        Refusal(ErrorCode::InvalidParams, error.to_string())
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Refusal {
        Refusal(ErrorCode::RequestFailed, error.to_string())
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Refusal {
        Refusal(ErrorCode::RequestFailed, message)
    }
}

type Answer<R> = Result<<R as Request>::Result, Refusal>;

macro_rules! route {
    ($server:ident, $request:ident: $($kind:ty => $handler:ident,)*) => {
        match $request.method.as_str() {
            $(<$kind>::METHOD => Ok(serde_json::to_value($server.$handler(serde_json::from_value($request.params)?)?)?),)*
            other => Err(Refusal(ErrorCode::MethodNotFound, format!("there is no request called `{other}`"))),
        }
    };
}

impl Server {
    pub fn answer(&mut self, request: lsp_server::Request) -> Result<Value, Refusal> {
        // A request may be about a file that is not open.
        if let Ok(uri) = serde_json::from_value(request.params["textDocument"]["uri"].clone()) {
            self.workspace.include(&files::name_of(&uri));
        }
        route! { self, request:
            Completion => completion,
            HoverRequest => hover,
            SignatureHelpRequest => signature_help,
            InlayHintRequest => inlay_hints,
            CodeActionRequest => quick_fixes,
            Formatting => format,
            GotoDefinition => definition,
            References => references,
            DocumentHighlightRequest => highlights,
            PrepareRenameRequest => prepare_rename,
            Rename => rename,
            DocumentSymbolRequest => document_symbols,
            WorkspaceSymbolRequest => workspace_symbols,
            SemanticTokensFullRequest => all_tokens,
            SemanticTokensRangeRequest => some_tokens,
            FoldingRangeRequest => folds,
            CodeLensRequest => lenses,
            ExecuteCommand => command,
        }
    }

    fn view(&self, uri: &Uri) -> Result<View<'_>, Refusal> {
        let name = files::name_of(uri);
        let found = self.workspace.pack_of(&name).and_then(|pack| Some((pack, pack.compiler.document(&name)?)));
        let (pack, document) = found.ok_or_else(|| format!("`{name}` is not open, and cannot be read"))?;
        Ok(View { pack, document, lines: Lines::new(document.text().clone(), self.client.encoding) })
    }

    fn view_at(&self, at: &TextDocumentPositionParams) -> Result<(View<'_>, usize), Refusal> {
        let view = self.view(&at.text_document.uri)?;
        let offset = view.lines.offset(at.position);
        Ok((view, offset))
    }

    pub fn places<'s>(&'s self, pack: &'s Pack) -> Places<'s> {
        Places { server: self, pack, known: HashMap::new() }
    }
}

/// The file that a request is about.
struct View<'s> {
    pack: &'s Pack,
    document: Document<'s>,
    lines: Lines,
}

/// Converts places in any of a pack's files.
pub struct Places<'s> {
    server: &'s Server,
    pack: &'s Pack,
    known: HashMap<Name, (Uri, Lines)>,
}

impl Places<'_> {
    pub fn locate(&mut self, editor::Location { file, bytes }: &editor::Location) -> Result<Location, Refusal> {
        if !self.known.contains_key(file) {
            let text = self.pack.compiler.document(file).map(|document| document.text().clone()).unwrap_or_default();
            let open = self.server.workspace.buffers.get(file).map(|buffer| buffer.uri.clone());
            let uri = open.map_or_else(|| files::uri_of(file, &text), Ok)?;
            self.known.insert(file.clone(), (uri, Lines::new(text, self.server.client.encoding)));
        }
        let (uri, lines) = &self.known[file];
        Ok(Location::new(uri.clone(), lines.range(bytes)))
    }
}
