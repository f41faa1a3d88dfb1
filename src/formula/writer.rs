//! Builds a TeX string, and converts the text of MathML token elements to TeX.

use super::node::Font;
use super::source::ends_with_command;
use super::symbols;
use crate::text::{is_collapsible_whitespace, is_invisible};

/// An append-only buffer of TeX.
#[derive(Default)]
pub(super) struct TexWriter {
    output: String,
}

impl TexWriter {
    pub(super) fn into_string(self) -> String {
        self.output
    }

    /// Appends `tex`, preceded by a space if it would otherwise extend the name of the preceding command.
    pub(super) fn write_tex(&mut self, tex: &str) {
        if tex.starts_with(char::is_alphabetic) && ends_with_command(&self.output) {
            self.output.push(' ');
        }
        self.output.push_str(tex);
    }

    /// Appends `tex` without a separating space.
    pub(super) fn write_verbatim(&mut self, tex: &str) {
        self.output.push_str(tex);
    }

    /// Writes braces around the output of `write_content`.
    pub(super) fn write_group(&mut self, write_content: impl FnOnce(&mut Self)) {
        self.write_tex("{");
        write_content(self);
        self.write_tex("}");
    }

    /// Writes the `text` of an identifier, a number or an operator, in math mode.
    pub(super) fn write_token(&mut self, text: &str, font: Font) {
        let text = text.trim_matches(is_invisible);
        if font.is_none_or(|font| font == r"\mathrm") && symbols::FUNCTION_NAMES.contains(&text) {
            self.write_tex(&format!(r"\{text}"));
            return;
        }
        // MathML renders a multi-letter identifier upright, but TeX would render it as a product of variables.
        let is_word = text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let font = font.or(is_word.then_some(r"\mathrm"));
        // Digits and symbols are upright without `\mathrm`.
        let font =
            font.filter(|&font| font != r"\mathrm" || text.contains(|c: char| c.is_ascii_alphabetic()));
        match font {
            Some(font) => {
                self.write_tex(font);
                self.write_group(|writer| writer.write_math_characters(text));
            }
            None => self.write_math_characters(text),
        }
    }

    /// Writes `text` in math mode. Each run of styled characters, such as `𝐱𝐲`, becomes one font command.
    fn write_math_characters(&mut self, text: &str) {
        let mut characters = text.chars().map(symbols::decompose_styled_character).peekable();
        while let Some((font, character)) = characters.next() {
            let Some(font_command) = font else {
                self.write_math_character(character);
                continue;
            };
            self.write_tex(font_command);
            self.write_group(|writer| {
                writer.write_math_character(character);
                while let Some((_, next_character)) = characters.next_if(|(next_font, _)| *next_font == font)
                {
                    writer.write_math_character(next_character);
                }
            });
        }
    }

    fn write_math_character(&mut self, character: char) {
        match symbols::get_command(character) {
            Some(command) => self.write_tex(command),
            None if is_collapsible_whitespace(character) => self.write_math_space(),
            None if is_invisible(character) || character.is_control() => {}
            None => self.write_tex(character.encode_utf8(&mut [0; 4])),
        }
    }

    /// Writes `\;`, unless the output already ends with it.
    fn write_math_space(&mut self) {
        if !self.output.ends_with(r"\;") {
            self.write_tex(r"\;");
        }
    }

    /// Writes `text` in text mode, as the argument of `\text` or of its variant for `font`.
    pub(super) fn write_text(&mut self, text: &str, font: Font) {
        let text = text.trim_ascii();
        if text.chars().all(is_invisible) {
            if text.contains(char::is_whitespace) {
                self.write_math_space();
            }
            return;
        }
        self.write_tex(match font {
            Some(r"\mathbf") => r"\textbf{",
            Some(r"\mathit") => r"\textit{",
            Some(r"\mathtt") => r"\texttt{",
            _ => r"\text{",
        });
        for character in text.chars() {
            self.write_text_character(character);
        }
        self.write_tex("}");
    }

    fn write_text_character(&mut self, character: char) {
        match character {
            '{' | '}' | '$' | '&' | '#' | '%' | '_' => {
                self.output.push('\\');
                self.output.push(character);
            }
            '\\' => self.output.push_str(r"\textbackslash{}"),
            '^' => self.output.push_str(r"\textasciicircum{}"),
            '~' => self.output.push_str(r"\textasciitilde{}"),
            _ if character.is_whitespace() => {
                if !self.output.ends_with(' ') {
                    self.output.push(' ');
                }
            }
            _ if is_invisible(character) || character.is_control() => {}
            _ if symbols::requires_math_mode(character) => {
                self.output.push('$');
                self.write_math_characters(character.encode_utf8(&mut [0; 4]));
                self.output.push('$');
            }
            _ => self.output.push(character),
        }
    }
}
