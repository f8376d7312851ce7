//! The compiler as a shell lends it to the protocol's `compile` method.

use turnwright_runtime::pack::Pack;
use turnwright_runtime::protocol;

use crate::{Diagnostic, Sources, compile};

/// Compiles one pack from paths and texts, for [`protocol::Session::with_compiler`]. It may use the standard library.
pub fn compile_files(files: &[(String, String)]) -> (Option<Pack>, Vec<protocol::Diagnostic>) {
    let texts = files.iter().map(|(path, text)| (&**path, &**text));
    let compilation = compile(&Sources::from_texts(texts).normalized());
    let plain = |(diagnostic, (line, column)): (&Diagnostic, _)| {
        let label = &diagnostic.labels[0];
        protocol::Diagnostic {
            code: diagnostic.code.name().into(),
            is_error: diagnostic.is_error(),
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            file: label.file.to_string(),
            line,
            column,
        }
    };
    let diagnostics = compilation.placed().map(plain).collect();
    (compilation.pack, diagnostics)
}
