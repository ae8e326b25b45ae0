//! What columns are conventionally called.

use super::change::Job;

/// Words that add nothing to the name of a bookkeeping column.
const FILLERS: &str = "row record rec scd dw dwh etl dbt dlt sys is flag ind indicator yn date dt time datetime ts \
                       timestamp at on utc last member no num nr number";
const IDENTIFIERS: &str =
    "id key code cd no nr num nbr number sku alternate alt business natural bk nk ak";
/// Fewer letters than this turn up inside other words by chance.
const SHORTEST_PART: usize = 4;

pub fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|each| each == word)
}

/// `ProductAlternateKey`, `product_alternate_key` and `Product Alternate Key` have the same words.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
        let leads_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if (letter.is_uppercase() && (before.is_lowercase() || leads_lower))
            || letter.is_numeric() != before.is_numeric()
        {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() {
            letter
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether the name is made of these words alone, with or without breaks: PostgreSQL folds `ValidFrom` to `validfrom`.
fn is_made_of(name: &str, words: &[&str]) -> bool {
    let mut reached = vec![false; name.len() + 1];
    reached[0] = true;
    for at in 0..name.len() {
        if reached[at] {
            let next = words
                .iter()
                .filter(|word| name.as_bytes()[at..].starts_with(word.as_bytes()));
            next.for_each(|word| reached[at + word.len()] = true);
        }
    }
    reached[name.len()]
}

/// So `RowStartDate` is a version's start, and `SellStartDate` is not.
pub fn suits(name: &str, job: Job) -> bool {
    let (telling, others) = match job {
        Job::Start => ("start from begin effective eff", "valid version active"),
        Job::End => (
            "end to until thru through expiry expiration expired expire",
            "valid version active effective eff",
        ),
        Job::Flag => ("current curr latest active status", "version"),
        Job::Version => ("version ver revision", ""),
        Job::Created => ("created create creation inserted insert loaded load", ""),
        Job::Updated => ("updated update modified changed", ""),
        Job::Inferred => ("inferred placeholder", ""),
        Job::SurrogateKey => {
            return is_identifier(name) || words(name).iter().any(|word| word == "sk");
        }
    };
    let name = words(name).concat();
    let allowed: Vec<&str> = [telling, others, FILLERS]
        .iter()
        .flat_map(|list| list.split_whitespace())
        .collect();
    telling.split(' ').any(|word| name.contains(word)) && is_made_of(&name, &allowed)
}

/// Whether the name says that the column describes one version or its load, and not the member: a date key, a hash, a
/// batch. A copy in the next version would be wrong.
pub fn describes_a_version(name: &str) -> bool {
    let name = words(name).concat();
    let stem = ["key", "id", "sk", "int"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(&name);
    let jobs = [
        Job::Start,
        Job::End,
        Job::Flag,
        Job::Version,
        Job::Created,
        Job::Updated,
    ];
    let of_a_run = "run job load audit execution exec package process etl dw scd dbt dlt insert update log row";
    let of_a_run: Vec<&str> = of_a_run.split(' ').collect();
    [
        "hash", "checksum", "md5", "sha1", "sha2", "digest", "batch", "lineage",
    ]
    .iter()
    .any(|word| name.contains(word))
        || jobs.into_iter().any(|job| suits(stem, job))
        || (stem != name && !stem.is_empty() && is_made_of(stem, &of_a_run))
}

pub fn is_identifier(name: &str) -> bool {
    let ends_like_one = |word: &String| {
        ["key", "code", "number"]
            .iter()
            .any(|end| word.ends_with(end))
    };
    words(name)
        .last()
        .is_some_and(|word| is_among(word, IDENTIFIERS) || ends_like_one(word))
}

/// Whether a time by this name says when a row was last touched, which is no change to its member.
pub fn tells_last_touch(name: &str) -> bool {
    suits(name, Job::Updated)
}

/// `salesterritory`, for `DimSalesTerritory`.
fn subject(table: &str) -> String {
    words(table)
        .concat()
        .trim_start_matches("dim")
        .trim_end_matches("dim")
        .trim_end_matches('s')
        .to_string()
}

fn is_only_identifiers(word: &str) -> bool {
    !word.is_empty() && is_made_of(word, &IDENTIFIERS.split(' ').collect::<Vec<_>>())
}

/// Whether it names the table's own members, as `ProductCode` does in `DimProduct` and `ColourCode` does not.
pub fn identifies_member(name: &str, table: &str) -> bool {
    let name = words(name).concat();
    name.ends_with("alternatekey")
        || is_only_identifiers(name.strip_prefix(&subject(table)).unwrap_or(&name))
}

/// Its words, where the table's subject also parts a name that was folded to one case: `englishproductname`.
fn words_around(name: &str, subject: &str) -> Vec<String> {
    let words = words(name);
    let [whole] = words.as_slice() else {
        return words;
    };
    match whole
        .split_once(subject)
        .filter(|_| subject.len() >= SHORTEST_PART)
    {
        Some((before, after)) => [before, subject, after]
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(Into::into)
            .collect(),
        None => words,
    }
}

/// From 0 to 1. Names are alike if one has all the words of the other, but for the table's own name.
pub fn likeness(a: &str, b: &str, table: &str) -> f64 {
    let same = |a: &String, b: &String| {
        let is_short_for = |short: &str, long: &str| short.len() >= 3 && long.starts_with(short);
        a == b || is_short_for(a, b) || is_short_for(b, a)
    };
    let (table_words, subject) = (words(table), subject(table));
    let is_subject = |word: &String| {
        table_words.iter().any(|other| same(word, other))
            || *word == subject
            || (word.len() >= SHORTEST_PART
                && (subject.starts_with(word) || subject.ends_with(word)))
    };
    let telling = |name: &str| {
        let own = words_around(name, &subject)
            .into_iter()
            .filter(|word| !is_subject(word));
        let mut own: Vec<String> = own
            .map(|word| {
                if is_only_identifiers(&word) {
                    "id".into()
                } else {
                    word
                }
            })
            .collect();
        own.dedup();
        own
    };
    let (ours, theirs) = (telling(a), telling(b));
    let (fewer, more) = if ours.len() <= theirs.len() {
        (ours, theirs)
    } else {
        (theirs, ours)
    };
    let is_vague =
        fewer.len() < more.len() && fewer.iter().all(|word| is_among(word, "id date flag type"));
    // A lone word may be several run together, and the first of `ListDate` is not short for `listprice`.
    let is_lone = fewer.len() == 1 && more.len() > 1;
    let is_in_more = |word: &String| {
        more.iter()
            .any(|other| same(word, other) && !(is_lone && other.len() < word.len()))
    };
    if !fewer.is_empty() && !is_vague && fewer.iter().all(is_in_more) {
        return fewer.len() as f64 / more.len() as f64;
    }
    // Colour and Color, but not Line1 and Line2.
    let (a, b) = (words(a).concat(), words(b).concat());
    let spelling = strsim::normalized_damerau_levenshtein(&a, &b);
    let same_digits = a.matches(char::is_numeric).eq(b.matches(char::is_numeric));
    if spelling > 0.82 && same_digits {
        spelling
    } else {
        0.0
    }
}
