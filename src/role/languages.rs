//! Recognizes the names of programming languages in classes and attribute values.

/// Lowercase and sorted, for binary search.
#[rustfmt::skip]
const KNOWN_LANGUAGES: &[&str] = &[
    "abap", "actionscript", "ada", "apache", "apex", "applescript", "arduino", "asciidoc", "asm", "astro",
    "autohotkey", "awk", "bash", "bat", "batch", "bibtex", "c", "c#", "c++", "clojure", "cmake", "cmd",
    "cobol", "coffeescript", "console", "coq", "cpp", "crystal", "cs", "csharp", "css", "csv", "cuda",
    "cython", "dart", "delphi", "diff", "django", "docker", "dockerfile", "doctest", "elisp", "elixir",
    "elm", "emacs-lisp", "erb", "erlang", "fish", "fortran", "fsharp", "gdscript", "gherkin", "glsl", "go",
    "golang", "gradle", "graphql", "groovy", "haml", "handlebars", "haskell", "haxe", "hcl", "hlsl", "html",
    "html+django", "html+jinja", "http", "idl", "ini", "ipython", "ipython3", "java", "javascript", "jinja",
    "jinja2", "js", "json", "json5", "jsonc", "jsx", "julia", "kotlin", "latex", "less", "liquid", "lisp",
    "llvm", "lua", "make", "makefile", "markdown", "mathematica", "matlab", "md", "mermaid", "mysql",
    "nasm", "nginx", "nim", "nix", "objc", "objective-c", "objectivec", "ocaml", "octave", "pascal",
    "patch", "perl", "php", "plpgsql", "postgresql", "powershell", "prolog", "properties", "proto",
    "protobuf", "ps1", "psql", "pug", "puppet", "py", "py3", "pycon", "pytb", "python", "python2",
    "python3", "qml", "r", "racket", "raku", "rb", "rs", "rst", "ruby", "rust", "sas", "sass", "scala",
    "scheme", "scss", "sed", "sh", "shell", "shell-session", "smalltalk", "sml", "solidity", "sparql",
    "sql", "stata", "svelte", "swift", "systemverilog", "tcl", "terraform", "tex", "text", "toml", "ts",
    "tsx", "twig", "typescript", "vala", "vb", "vba", "vbnet", "verilog", "vhdl", "vim", "vue", "wasm",
    "wgsl", "xml", "xquery", "xslt", "yaml", "yml", "zig", "zsh",
];

/// The names that highlighters use for code with no language.
const NO_LANGUAGE: &[&str] = &["none", "default", "auto", "generic", "undefined", "null"];

/// Returns the first word of `value`, an attribute value that declares a language. Returns `""` if that word
/// is in [`NO_LANGUAGE`].
pub(super) fn parse_declared_language(value: &str) -> Option<&str> {
    // SyntaxHighlighter appends other settings: `brush: ruby; gutter: false`.
    let word = value.split(|c: char| c.is_whitespace() || c == ';').find(|word| !word.is_empty())?;
    Some(if NO_LANGUAGE.iter().any(|name| name.eq_ignore_ascii_case(word)) { "" } else { word })
}

/// Returns the first word of `value` that names a known language.
pub(super) fn find_known_language(value: &str) -> Option<&str> {
    value.split_ascii_whitespace().find(|word| {
        KNOWN_LANGUAGES
            .binary_search_by(|known| known.bytes().cmp(word.bytes().map(|byte| byte.to_ascii_lowercase())))
            .is_ok()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_every_known_language_in_uppercase() {
        assert!(
            super::KNOWN_LANGUAGES
                .iter()
                .all(|known| super::find_known_language(&known.to_uppercase()).is_some())
        );
    }
}
