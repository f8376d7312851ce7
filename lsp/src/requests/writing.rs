//! Help while writing: completion, hover, signatures, hints, quick fixes and formatting.

use lsp_types::request::{
    CodeActionRequest, Completion, Formatting, HoverRequest, InlayHintRequest, SignatureHelpRequest,
};
use lsp_types::*;
use turnwright_compiler::editor::{self, Kind};

use super::Answer;
use crate::diagnostics::convert;
use crate::server::Server;

fn documentation(value: String, markup: &MarkupKind) -> Option<Documentation> {
    (!value.is_empty()).then(|| Documentation::MarkupContent(MarkupContent { kind: markup.clone(), value }))
}

fn icon(kind: Kind, has_all_kinds: bool) -> CompletionItemKind {
    match kind {
        Kind::Variant | Kind::Constant | Kind::Event | Kind::Type if !has_all_kinds => CompletionItemKind::VALUE,
        Kind::Local | Kind::Variable => CompletionItemKind::VARIABLE,
        Kind::Parameter | Kind::Field => CompletionItemKind::FIELD,
        Kind::Stat => CompletionItemKind::PROPERTY,
        Kind::Variant => CompletionItemKind::ENUM_MEMBER,
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Class => CompletionItemKind::CLASS,
        Kind::Event => CompletionItemKind::EVENT,
        Kind::Function | Kind::Rule | Kind::Test => CompletionItemKind::FUNCTION,
        Kind::Type => CompletionItemKind::STRUCT,
        Kind::Pack => CompletionItemKind::MODULE,
        Kind::Keyword | Kind::Number | Kind::Text | Kind::Comment => CompletionItemKind::KEYWORD,
    }
}

impl Server {
    pub(super) fn completion(&mut self, params: CompletionParams) -> Answer<Completion> {
        let (file, offset) = self.request_file_at(&params.text_document_position)?;
        let editor::Completions { bytes, items, is_cut } = file.document.completions(offset);
        let range = file.lines.range(&bytes);
        let item = |(index, item): (usize, editor::Completion)| CompletionItem {
            kind: Some(icon(item.kind, self.client.has_all_completion_kinds)),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(item.docs, &self.client.completion_markup),
            sort_text: Some(format!("{index:03}")),
            text_edit: Some(TextEdit::new(range, item.label.clone()).into()),
            label: item.label,
            ..CompletionItem::default()
        };
        Ok(Some(
            CompletionList { is_incomplete: is_cut, items: items.into_iter().enumerate().map(item).collect() }.into(),
        ))
    }

    pub(super) fn hover(&mut self, params: HoverParams) -> Answer<HoverRequest> {
        let (file, offset) = self.request_file_at(&params.text_document_position_params)?;
        Ok(file.document.hover(offset).map(|editor::Hover { bytes, code, prose }| {
            let kind = self.client.hover_markup.clone();
            let code = if kind == MarkupKind::Markdown { format!("```rules\n{code}\n```") } else { code };
            let value = [code].into_iter().chain(prose).collect::<Vec<_>>().join("\n\n");
            Hover {
                contents: HoverContents::Markup(MarkupContent { kind, value }),
                range: Some(file.lines.range(&bytes)),
            }
        }))
    }

    pub(super) fn signature_help(&mut self, params: SignatureHelpParams) -> Answer<SignatureHelpRequest> {
        let (file, offset) = self.request_file_at(&params.text_document_position_params)?;
        Ok(file.document.signature_help(offset).map(|editor::SignatureHelp { name, parameters, active, docs }| {
            let active_parameter = active.map(|active| active as u32);
            let label = format!("{name}({})", parameters.join(", "));
            let parameter = |label| ParameterInformation { label: ParameterLabel::Simple(label), documentation: None };
            // An editor marks the first of them when none is active.
            let parameters = active.map(|_| parameters.into_iter().map(parameter).collect());
            let documentation = documentation(docs, &self.client.signature_markup);
            let signature = SignatureInformation { label, documentation, parameters, active_parameter };
            SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter }
        }))
    }

    pub(super) fn inlay_hints(&mut self, params: InlayHintParams) -> Answer<InlayHintRequest> {
        let file = self.request_file(&params.text_document.uri)?;
        let hint = |editor::Hint { offset, label, is_type }| InlayHint {
            position: file.lines.position(offset),
            label: label.into(),
            kind: Some(if is_type { InlayHintKind::TYPE } else { InlayHintKind::PARAMETER }),
            padding_left: None,
            padding_right: Some(!is_type),
            text_edits: None,
            tooltip: None,
            data: None,
        };
        Ok(Some(file.document.hints(file.lines.bytes(params.range)).into_iter().map(hint).collect()))
    }

    pub(super) fn format(&mut self, params: DocumentFormattingParams) -> Answer<Formatting> {
        let file = self.request_file(&params.text_document.uri)?;
        let (text, formatted) = (file.document.text(), file.document.formatted());
        let edit = |new| vec![TextEdit::new(file.lines.range(&(0..text.len())), new)];
        Ok(formatted.filter(|new| *new != **text).map(edit))
    }

    pub(super) fn quick_fixes(&mut self, params: CodeActionParams) -> Answer<CodeActionRequest> {
        if params
            .context
            .only
            .is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX) && !kinds.contains(&CodeActionKind::EMPTY))
        {
            return Ok(None);
        }
        self.workspace.check();
        let file = self.request_file(&params.text_document.uri)?;
        let (asked, mut locator, mut actions) = (file.lines.bytes(params.range), self.locator(file.pack), Vec::new());
        for diagnostic in file.pack.diagnostics() {
            let (path, bytes) = (&diagnostic.labels[0].file, &diagnostic.labels[0].bytes);
            let is_near = path == file.document.path() && bytes.start <= asked.end && asked.start <= bytes.end;
            let Some(fix) = diagnostic.fix.as_ref().filter(|_| is_near) else { continue };
            let title = match (&file.document.text()[bytes.clone()], fix.trim()) {
                (written, "") if fix.is_empty() => format!("Remove `{written}`"),
                (_, "") => "Use an ordinary space".into(),
                ("", fix) => format!("Add `{fix}`"),
                (_, fix) => format!("Change to `{fix}`"),
            };
            let (uri, diagnostic) = convert(diagnostic, &mut locator)?;
            actions.push(CodeActionOrCommand::CodeAction(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                edit: Some(WorkspaceEdit::new([(uri, vec![TextEdit::new(diagnostic.range, fix.clone())])].into())),
                diagnostics: Some(vec![diagnostic]),
                is_preferred: Some(true),
                ..CodeAction::default()
            }));
        }
        Ok(Some(actions))
    }
}
