//! Rewrites links between the pages of a batch so that they point to the Markdown files.

use std::collections::HashMap;
use std::path::{self, Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::plan::{PAGE_EXTENSIONS, PlannedFile};
use super::urls::build_relative_url;
use crate::paths::strip_compression_extension;

/// The paths against which the links on one page are resolved.
pub struct LinkBase {
    /// The directory of the page, which is the base for a relative link.
    page_directory: PathBuf,
    /// The input directory that contains the page, which is the base for a root-relative link such as `/guide/`.
    root_directory: PathBuf,
    /// The output path of the page, to which rewritten links are relative.
    output_path: PathBuf,
}

impl LinkBase {
    pub fn new(file: &PlannedFile) -> Self {
        let input = to_absolute_path(&file.input);
        let get_ancestor = |level| input.ancestors().nth(level).unwrap_or(&input).to_owned();
        Self {
            page_directory: get_ancestor(1),
            root_directory: get_ancestor(file.depth),
            output_path: file.output.clone(),
        }
    }
}

/// Maps links to the output paths of the pages in a batch.
pub struct LinkRewriter {
    /// The output path of each page, keyed by the absolute input path without a compression extension.
    output_paths: HashMap<PathBuf, PathBuf>,
}

impl LinkRewriter {
    pub fn new(files: &[PlannedFile]) -> Self {
        let output_paths = files
            .iter()
            .map(|file| (strip_compression_extension(&to_absolute_path(&file.input)), file.output.clone()))
            .collect();
        Self { output_paths }
    }

    /// Resolves `url` against `base`, and returns the relative URL of the target page's output, with the fragment of
    /// `url` but without its query. Returns `None` if the target is not a page in the batch.
    pub fn rewrite_url(&self, base: &LinkBase, url: &str) -> Option<String> {
        let (path_and_query, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
        let (url_path, query) =
            path_and_query.split_at(path_and_query.find('?').unwrap_or(path_and_query.len()));
        let is_external =
            url_path.starts_with("//") || (url_path.contains(':') && Url::parse(url_path).is_ok());
        if url_path.is_empty() || is_external {
            return None;
        }
        let decoded_path = percent_decode_str(url_path).decode_utf8().ok()?.replace('\\', "/");
        let target_path = match decoded_path.strip_prefix('/') {
            Some(root_relative_path) => base.root_directory.join(root_relative_path),
            None => base.page_directory.join(&decoded_path),
        };
        let target_path = remove_dot_segments(&target_path);
        // A mirroring tool such as wget keeps the query in the file name, as in `list.html?page=2.html`.
        let mut path_with_query = target_path.clone();
        path_with_query.as_mut_os_string().push(&*percent_decode_str(query).decode_utf8_lossy());
        let target_output_path =
            self.find_output_path(&path_with_query).or_else(|| self.find_output_path(&target_path))?;
        Some(build_relative_url(&base.output_path, target_output_path) + fragment)
    }

    /// Returns the output path of the page at `target_path`. Like a web server, falls back to appending a page
    /// extension, and to the `index` page of a directory.
    fn find_output_path(&self, target_path: &Path) -> Option<&PathBuf> {
        let mut fallback_paths = PAGE_EXTENSIONS.into_iter().flat_map(|extension| {
            [target_path.with_added_extension(extension), target_path.join("index").with_extension(extension)]
        });
        self.output_paths
            .get(&strip_compression_extension(target_path))
            .or_else(|| fallback_paths.find_map(|path| self.output_paths.get(&path)))
    }
}

/// Returns `path` as an absolute path without dot segments. Does not resolve symbolic links.
fn to_absolute_path(path: &Path) -> PathBuf {
    remove_dot_segments(path::absolute(path).as_deref().unwrap_or(path))
}

/// Resolves each `..` in `path` lexically, as a browser does.
fn remove_dot_segments(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normalized.pop();
        } else {
            normalized.push(component);
        }
    }
    normalized
}
