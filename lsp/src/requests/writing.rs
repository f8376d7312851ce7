//! Help while writing: completion, hover, signatures, hints, quick fixes and formatting.

use lsp_types::request::{
    CodeActionRequest, Completion, Formatting, HoverRequest, InlayHintRequest, SignatureHelpRequest,
};
use lsp_types::*;
use turnwright_compiler::editor::{self, Kind};

use super::Answer;
use crate::diagnostics::convert;
use crate::server::Server;

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn documentation(docs: String) -> Option<Documentation> {
    (!docs.is_empty()).then(|| Documentation::MarkupContent(markdown(docs)))
}

fn icon(kind: Kind) -> CompletionItemKind {
    match kind {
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
        let (view, offset) = self.view_at(&params.text_document_position)?;
        let editor::Completions { bytes, items, is_cut } = view.document.completions(offset);
        let range = view.lines.range(&bytes);
        let item = |(index, item): (usize, editor::Completion)| CompletionItem {
            kind: Some(icon(item.kind)),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(item.docs),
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
        let (view, offset) = self.view_at(&params.text_document_position_params)?;
        Ok(view.document.hover(offset).map(|editor::Hover { bytes, code, prose }| {
            let paragraphs: Vec<_> = [format!("```rules\n{code}\n```")].into_iter().chain(prose).collect();
            Hover {
                contents: HoverContents::Markup(markdown(paragraphs.join("\n\n"))),
                range: Some(view.lines.range(&bytes)),
            }
        }))
    }

    pub(super) fn signature_help(&mut self, params: SignatureHelpParams) -> Answer<SignatureHelpRequest> {
        let (view, offset) = self.view_at(&params.text_document_position_params)?;
        Ok(view.document.signature_help(offset).map(|editor::SignatureHelp { name, parameters, active, docs }| {
            // A position past the last marks none.
            let active_parameter = Some(active.unwrap_or(parameters.len()) as u32);
            let label = format!("{name}({})", parameters.join(", "));
            let parameter = |label| ParameterInformation { label: ParameterLabel::Simple(label), documentation: None };
            let parameters = Some(parameters.into_iter().map(parameter).collect());
            let signature =
                SignatureInformation { label, documentation: documentation(docs), parameters, active_parameter };
            SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter }
        }))
    }

    pub(super) fn inlay_hints(&mut self, params: InlayHintParams) -> Answer<InlayHintRequest> {
        let view = self.view(&params.text_document.uri)?;
        let hint = |editor::Hint { offset, label, is_type }| InlayHint {
            position: view.lines.position(offset),
            label: label.into(),
            kind: Some(if is_type { InlayHintKind::TYPE } else { InlayHintKind::PARAMETER }),
            padding_left: None,
            padding_right: Some(!is_type),
            text_edits: None,
            tooltip: None,
            data: None,
        };
        Ok(Some(view.document.hints(view.lines.bytes(params.range)).into_iter().map(hint).collect()))
    }

    pub(super) fn format(&mut self, params: DocumentFormattingParams) -> Answer<Formatting> {
        let view = self.view(&params.text_document.uri)?;
        let (text, formatted) = (view.document.text(), view.document.formatted());
        let edit = |new| vec![TextEdit::new(view.lines.range(&(0..text.len())), new)];
        Ok(formatted.filter(|new| *new != **text).map(edit))
    }

    pub(super) fn quick_fixes(&mut self, params: CodeActionParams) -> Answer<CodeActionRequest> {
        self.workspace.check();
        let view = self.view(&params.text_document.uri)?;
        let (asked, mut places, mut actions) = (view.lines.bytes(params.range), self.places(view.pack), Vec::new());
        for diagnostic in view.pack.diagnostics() {
            let (file, bytes) = (&diagnostic.labels[0].file, &diagnostic.labels[0].bytes);
            let is_near = file == view.document.path() && bytes.start <= asked.end && asked.start <= bytes.end;
            let Some(fix) = diagnostic.fix.as_ref().filter(|_| is_near) else { continue };
            let title = match (&view.document.text()[bytes.clone()], fix.trim()) {
                (written, "") if fix.is_empty() => format!("Remove `{written}`"),
                (_, "") => "Use an ordinary space".into(),
                ("", fix) => format!("Add `{fix}`"),
                (_, fix) => format!("Change to `{fix}`"),
            };
            let (uri, diagnostic) = convert(diagnostic, &mut places)?;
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
