//! What the model will see at the start of a conversation, with asf and without.

use std::fmt;

use super::rewrite::fit;
use super::{Chooser, Control, Offered, Shown};
use crate::install::Listing;
use crate::store::Routing;
use crate::{Host, Places};

/// `Display` gives both sides in numbers.
pub struct Forecast {
    pub before: Size,
    pub after: Size,
    /// Whether asf leaves the host's listing alone and adds nothing to it.
    pub is_untouched: bool,
    /// Where an install hides skills: the ids of those that should stay with the host.
    pub kept: Vec<String>,
    skills: usize,
    /// How many subagent types are described, and of how many, if asf chooses among them.
    subagents: Option<(usize, usize)>,
    allowance: usize,
    is_rule_known: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    pub described: usize,
    /// An estimate, since markup and paths vary.
    pub chars: usize,
}

/// `mode` is what the install can really do: `Full` where it cannot trim.
pub fn forecast(host: &dyn Host, places: &Places, routing: &Routing, mode: Listing) -> Forecast {
    let (chooser, listing) = (Chooser::new(host, places, routing, None), host.listing());
    let offered = chooser.offered(|_| true);
    let mut choice = chooser.choose(&offered, mode);
    let by_host = |skill: &Offered<'_>| Size {
        described: skill.shown.is_described().into(),
        chars: listing.rules.first().map_or(0, |rule| rule.chars(skill.id, skill.shown)),
    };

    let before = total(offered.iter().map(by_host));
    let names_all = match listing.control {
        Control::Shortens { by_chars } => fit(&mut choice, &offered, before.chars.saturating_sub(by_chars)),
        _ => true,
    };

    // The host sends a kept skill's description whole, so fewer of them fit.
    let mut room = chooser.budget(offered.iter().map(|skill| skill.shown.description_chars()).sum());
    let chosen =
        choice.descriptions.iter().flatten().filter_map(|(id, _)| offered.iter().find(|skill| skill.id == *id));
    let fits =
        |skill: &&Offered<'_>| room.checked_sub(skill.shown.description_chars()).map(|left| room = left).is_some();
    let kept: Vec<String> =
        chosen.filter(|_| listing.control == Control::Hides).filter(fits).map(|skill| skill.id.to_owned()).collect();

    let with_asf = |skill: &Offered<'_>| {
        let name = skill.id.chars().count() + "- \n".len();
        let line = choice.description(skill.id).map(|text| name + ": ".len() + text.chars().count());
        match (listing.control, line) {
            _ if choice.descriptions.is_none() || kept.iter().any(|id| id == skill.id) => by_host(skill),
            _ if mode == Listing::None => Size::default(),
            (Control::Appends, Some(chars)) if !matches!(skill.shown, Shown::Described(_)) => {
                Size { described: 1, chars: by_host(skill).chars + chars }
            }
            (Control::Appends, _) => by_host(skill),
            (_, Some(chars)) => Size { described: 1, chars },
            (_, None) if !names_all && skill.shown == Shown::Unlisted => Size::default(),
            (_, None) => Size { described: 0, chars: name },
        }
    };
    let subagents = chooser.offered_subagents();
    let of_subagents = chooser.choose(&subagents, mode).descriptions.filter(|_| mode == Listing::Auto);
    Forecast {
        subagents: of_subagents.map(|chosen| (chosen.len(), subagents.len())),
        before,
        after: total(offered.iter().map(with_asf)),
        is_untouched: choice.descriptions.is_none(),
        skills: offered.len(),
        allowance: choice.allowance,
        is_rule_known: !listing.rules.is_empty(),
        kept,
    }
}

fn total(sizes: impl Iterator<Item = Size>) -> Size {
    sizes.fold(Size::default(), |sum, size| Size {
        described: sum.described + size.described,
        chars: sum.chars + size.chars,
    })
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, after, skills, .. } = self;
        let line = |size: &Size| {
            format!("{} of {skills} skills described, in about {} characters", size.described, rounded(size.chars))
        };
        if *skills == 0 && self.subagents.is_none() {
            return write!(f, "The host lists no skills of yours. Prompts bring the descriptions that they need.");
        }
        writeln!(f, "What the model sees when a conversation starts:")?;
        if self.is_rule_known {
            writeln!(f, "  without asf  {}", line(before))?;
        } else {
            writeln!(f, "  without asf  not known, since the host does not say how it lists {skills} skills")?;
        }
        match (self.is_untouched, self.is_rule_known) {
            (true, _) => write!(f, "  with asf     the same, untouched")?,
            (false, true) => write!(f, "  with asf     {}", line(after))?,
            (false, false) => write!(f, "  with asf     the same, and {}", line(after))?,
        }
        if let Some((described, all)) = self.subagents {
            write!(f, "\nOf the {all} subagent types, asf describes {described} and names the rest.")?;
        }
        if after.described < *skills {
            let allowance = rounded(self.allowance);
            write!(
                f,
                "\nPrompts then bring the descriptions that they need, up to {allowance} characters a conversation."
            )?;
        }
        Ok(())
    }
}

/// To the next hundred, with a comma between groups of three digits.
fn rounded(chars: usize) -> String {
    let mut digits = chars.next_multiple_of(100).to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    digits
}
