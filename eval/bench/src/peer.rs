//! tantivy over the same text, set up for speed: no positions, no stored fields, stop words dropped, and
//! a plain union of terms, which is the query that it prunes with block-max WAND.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use asf_core::catalog::{Catalog, Scan, Source};
use asf_core::index::searchable;
use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{
    Language, LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer,
};
use tantivy::{Index, Searcher, TantivyDocument, Term};
use tempfile::TempDir;

const ANALYZER: &str = "english";
const WRITER_BYTES: usize = 400 << 20;

pub struct Tantivy {
    searcher: Searcher,
    analyzer: TextAnalyzer,
    fields: [Field; 3],
    _folder: TempDir,
}

/// The name, description and body that asf indexes of each skill in `folder`.
pub fn texts(folder: &Path) -> Result<Vec<[String; 3]>> {
    let texts = |skill| {
        let [name, description, labels, parameters, body, ..] = searchable(skill);
        [name.into_owned(), [description, labels, parameters].concat(), body.into_owned()]
    };
    Ok(Catalog::read(Scan::new(&[Source::new(folder)])?, Vec::new(), &|| ())?.skills.iter().map(texts).collect())
}

impl Tantivy {
    /// Indexes each skill's name, description and body on all cores, and commits to disk.
    pub fn build(skills: &[[String; 3]]) -> Result<Self> {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(ANALYZER).set_index_option(IndexRecordOption::WithFreqs);
        let options = TextOptions::default().set_indexing_options(indexing);
        let mut schema = Schema::builder();
        let fields = ["name", "description", "body"].map(|name| schema.add_text_field(name, options.clone()));
        let folder = tempfile::tempdir()?;
        let index = Index::create_in_dir(folder.path(), schema.build())?;
        let analyzer = TextAnalyzer::builder(SimpleTokenizer::default())
            .filter(RemoveLongFilter::limit(64))
            .filter(LowerCaser)
            .filter(StopWordFilter::new(Language::English).context("tantivy has English stop words")?)
            .filter(Stemmer::new(Language::English))
            .build();
        index.tokenizers().register(ANALYZER, analyzer.clone());
        let mut writer = index.writer(WRITER_BYTES)?;
        for texts in skills {
            let mut document = TantivyDocument::new();
            fields.iter().zip(texts).for_each(|(&field, text)| document.add_text(field, text));
            writer.add_document(document)?;
        }
        writer.commit()?;
        Ok(Self { searcher: index.reader()?.searcher(), analyzer, fields, _folder: folder })
    }

    /// How many of the top ten there are.
    pub fn search(&self, prompt: &str) -> Result<usize> {
        let mut terms = BTreeSet::new();
        let mut analyzer = self.analyzer.clone();
        analyzer
            .token_stream(prompt)
            .process(&mut |token| terms.extend(self.fields.map(|field| Term::from_field_text(field, &token.text))));
        let query = BooleanQuery::new_multiterms_query(terms.into_iter().collect());
        Ok(self.searcher.search(&query, &TopDocs::with_limit(10).order_by_score())?.len())
    }
}
