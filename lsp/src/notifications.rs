//! What the editor tells the server about files.

use lsp_types::notification::*;
use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem};

use crate::files::{name_of, path_of};
use crate::positions::Lines;
use crate::requests::RequestError;
use crate::server::Server;

fn read<N: Notification>(notice: lsp_server::Notification) -> serde_json::Result<N::Params> {
    serde_json::from_value(notice.params)
}

impl Server {
    pub fn handle_notification(&mut self, notice: lsp_server::Notification) -> Result<(), RequestError> {
        match notice.method.as_str() {
            DidOpenTextDocument::METHOD => {
                let TextDocumentItem { uri, version, text, .. } = read::<DidOpenTextDocument>(notice)?.text_document;
                self.touch([name_of(&uri)]);
                self.workspace.open(uri, version, text.into());
            }
            DidChangeTextDocument::METHOD => self.change(read::<DidChangeTextDocument>(notice)?),
            DidCloseTextDocument::METHOD => {
                self.workspace.buffers.remove(&name_of(&read::<DidCloseTextDocument>(notice)?.text_document.uri));
                self.reload();
            }
            DidChangeWorkspaceFolders::METHOD => {
                let (event, folders) = (read::<DidChangeWorkspaceFolders>(notice)?.event, &mut self.workspace.folders);
                event.removed.iter().filter_map(|it| path_of(&it.uri)).for_each(|path| _ = folders.remove(&path));
                folders.extend(event.added.iter().filter_map(|it| path_of(&it.uri)));
                self.reload();
            }
            // Saving reloads too, for editors that watch no files.
            DidChangeWatchedFiles::METHOD | DidSaveTextDocument::METHOD => self.reload(),
            _ => {}
        }
        Ok(())
    }

    fn reload(&mut self) {
        self.touch([]);
        self.workspace.reload();
    }

    fn change(&mut self, DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams) {
        let name = name_of(&text_document.uri);
        let Some(mut text) = self.workspace.buffers.get(&name).map(|buffer| buffer.text.clone()) else { return };
        for change in content_changes {
            let bytes =
                change.range.map_or(0..text.len(), |it| Lines::new(text.clone(), self.client.encoding).bytes(it));
            text = [&text[..bytes.start], &change.text, &text[bytes.end..]].concat().into();
        }
        self.workspace.edit(&name, text_document.version, text);
        self.touch([name]);
    }
}
