//! A study as charts of labelled bars, which the terminal and the HTML page both draw.

use std::collections::BTreeSet;

use super::tally::{Histogram, Study, Tally};
use crate::terminal::{FAINT, STRONG, count, paint, plain};

/// Standard deviations in a 95% interval.
const Z: f64 = 1.959_964;
const MOST_BARS: u64 = 12;

pub struct Section {
    pub title: String,
    pub charts: Vec<Chart>,
}

pub struct Chart {
    pub title: String,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub label: String,
    /// From 0 to 1.
    pub length: f64,
    pub figure: String,
}

pub fn sections(study: &Study) -> Vec<Section> {
    let mut sections: Vec<_> = study.variants.iter().map(section).collect();
    if let [first, second] = &study.variants[..] {
        let sides: BTreeSet<_> = first.wins.keys().chain(second.wins.keys()).collect();
        let change = |side: &std::sync::Arc<str>| {
            let [lost, gained] = study.won_only.each_ref().map(|counts| counts.get(side).copied().unwrap_or(0) as f64);
            let fights = first.fights() as f64;
            // The fights are paired by seed, so only those that came out differently add to the doubt.
            let (mean, spread) = ((gained - lost) / fights, (gained + lost) / fights);
            let margin = Z * ((spread - mean * mean) / fights).sqrt();
            let figure =
                format!("{:+.1} ({:+.1} to {:+.1})", mean * 100.0, (mean - margin) * 100.0, (mean + margin) * 100.0);
            Bar { label: side.to_string(), length: mean.abs(), figure }
        };
        let title = "Change in win rate, in points, with 95% intervals".into();
        let charts = vec![Chart { title, bars: sides.into_iter().map(change).collect() }];
        sections.push(Section { title: format!("{} against {}", second.name, first.name), charts });
    }
    sections
}

fn section(tally: &Tally) -> Section {
    let fights = tally.fights();
    let undecided = Some(fights.saturating_sub(tally.wins.values().sum())).filter(|&count| count > 0);
    let outcomes =
        tally.wins.iter().map(|(side, &wins)| (&**side, wins)).chain(undecided.map(|count| ("no winner", count)));
    let rate = |(side, wins): (&str, u64)| {
        let (rate, (low, high)) = (wins as f64 / fights as f64, wilson(wins, fights));
        let figure = format!("{:.1}% ({:.1} to {:.1})", rate * 100.0, low * 100.0, high * 100.0);
        Bar { label: side.into(), length: rate, figure }
    };
    let mut charts = vec![
        Chart { title: "Wins, with 95% intervals".into(), bars: outcomes.map(rate).collect() },
        histogram("Rounds", &tally.rounds, fights),
    ];
    for (pool, sides) in &tally.losses {
        charts.extend(sides.iter().map(|(side, losses)| histogram(&format!("{pool} lost by {side}"), losses, fights)));
    }
    let mut uses: Vec<_> = tally.uses.iter().collect();
    uses.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    let most = uses.first().map_or(1.0, |&(_, &count)| count as f64);
    let bar = |(label, &count): (&std::sync::Arc<str>, &u64)| Bar {
        label: label.to_string(),
        length: count as f64 / most,
        figure: format!("{:.2}", count as f64 / fights as f64),
    };
    charts.push(Chart { title: "Rules, by uses in a fight".into(), bars: uses.into_iter().map(bar).collect() });
    charts.retain(|chart| !chart.bars.is_empty());
    Section { title: format!("{}: {}", tally.name, count(fights as usize, "fight")), charts }
}

/// Wilson's interval, which stays sound for rates near 0 or 1.
fn wilson(wins: u64, fights: u64) -> (f64, f64) {
    let (wins, fights) = (wins as f64, fights as f64);
    let (centre, margin) = (wins + Z * Z / 2.0, Z * (wins * (fights - wins) / fights + Z * Z / 4.0).sqrt());
    (((centre - margin) / (fights + Z * Z)).max(0.0), (centre + margin) / (fights + Z * Z))
}

/// The fights that the histogram leaves out came to 0.
fn histogram(title: &str, counts: &Histogram, fights: u64) -> Chart {
    let mut counts = counts.clone();
    let zeros = fights.saturating_sub(counts.values().sum());
    counts.extend((zeros > 0).then_some((0, zeros)));
    let mean = counts.iter().map(|(&value, &count)| value as f64 * count as f64).sum::<f64>() / fights as f64;
    let (least, most) = (counts.keys().next().copied().unwrap_or(0), counts.keys().last().copied().unwrap_or(0));
    let width = (most - least) / MOST_BARS + 1;
    let bins = (least..=most).step_by(width as usize).map(|first| first..=first.saturating_add(width - 1));
    let bins: Vec<_> =
        bins.map(|bin| (counts.range(bin.clone()).fold(0.0, |sum, (_, &count)| sum + count as f64), bin)).collect();
    let tallest = bins.iter().map(|&(count, _)| count).fold(1.0, f64::max);
    let bar = |(count, bin): (f64, std::ops::RangeInclusive<u64>)| Bar {
        label: if width == 1 { bin.start().to_string() } else { format!("{}-{}", bin.start(), bin.end()) },
        length: count / tallest,
        figure: format!("{:.1}%", count / fights as f64 * 100.0),
    };
    Chart { title: format!("{title}: {mean:.2} on average"), bars: bins.into_iter().map(bar).collect() }
}

pub fn draw(sections: &[Section]) -> String {
    const WIDTH: usize = 30;
    let mut text = String::new();
    for Section { title, charts } in sections {
        text += &format!("{}\n", paint(STRONG, title));
        for Chart { title, bars } in charts {
            text += &format!("\n  {}\n", plain(title));
            let labels: Vec<_> = bars.iter().map(|bar| plain(&bar.label)).collect();
            let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
            for (label, Bar { length, figure, .. }) in labels.iter().zip(bars) {
                let filled = ((length * WIDTH as f64).round() as usize).min(WIDTH);
                text += &format!(
                    "    {label:width$} {}{} {figure}\n",
                    "█".repeat(filled),
                    paint(FAINT, "·".repeat(WIDTH - filled))
                );
            }
        }
        text.push('\n');
    }
    text
}
