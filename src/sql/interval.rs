//! A span of time in whole units, as PostgreSQL keeps it and writes it.

use itertools::Itertools;

/// The session's `IntervalStyle`.
#[derive(Clone, Copy)]
pub(crate) enum IntervalStyle {
    Postgres,
    /// Rails asks for it since 6.1.
    Iso8601,
}

/// The server never carries one of these over into another.
#[derive(Default)]
pub(crate) struct Interval {
    months: u64,
    days: u64,
    seconds: u64,
}

impl Interval {
    /// From `2 weeks 3 hours`, `1 day 03:00:00` or `P2WT3H`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut interval = Self::default();
        if let Some(iso) = text.strip_prefix('P') {
            let (date, time) = iso.split_once('T').unwrap_or((iso, ""));
            interval.add_lettered(date, &[('Y', "year"), ('M', "month"), ('W', "week"), ('D', "day")])?;
            interval.add_lettered(time, &[('H', "hour"), ('M', "minute"), ('S', "second")])?;
            return Some(interval);
        }
        for pair in text.to_lowercase().split_whitespace().collect_vec().chunks(2) {
            match pair {
                [count, unit] => interval.add(count, unit.strip_suffix('s').unwrap_or(unit))?,
                _ => interval.add_clock(pair.first()?)?,
            }
        }
        Some(interval)
    }

    fn add_clock(&mut self, text: &str) -> Option<()> {
        let (hours, minutes, seconds) = text.split(':').collect_tuple()?;
        self.add(hours, "hour").and(self.add(minutes, "minute")).and(self.add(seconds, "second"))
    }

    fn add_lettered(&mut self, mut text: &str, units: &[(char, &str)]) -> Option<()> {
        for (letter, unit) in units {
            if let Some((count, rest)) = text.split_once(*letter) {
                self.add(count, unit)?;
                text = rest;
            }
        }
        text.is_empty().then_some(())
    }

    fn add(&mut self, count: &str, unit: &str) -> Option<()> {
        let (total, each) = match unit {
            "year" => (&mut self.months, 12),
            "month" | "mon" => (&mut self.months, 1),
            "week" => (&mut self.days, 7),
            "day" => (&mut self.days, 1),
            "hour" => (&mut self.seconds, 3600),
            "minute" | "min" => (&mut self.seconds, 60),
            "second" | "sec" => (&mut self.seconds, 1),
            _ => return None,
        };
        *total = total.checked_add(u64::from(count.parse::<u32>().ok()?) * each)?;
        Some(())
    }

    pub(crate) fn text(&self, style: IntervalStyle) -> String {
        let date = [self.months / 12, self.months % 12, self.days];
        let time @ [hours, minutes, seconds] = [self.seconds / 3600, self.seconds / 60 % 60, self.seconds % 60];
        match style {
            IntervalStyle::Postgres => {
                let in_words = |(count, unit)| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
                let mut parts = counted(date, ["year", "mon", "day"]).map(in_words).collect_vec();
                if self.seconds > 0 || parts.is_empty() {
                    parts.push(format!("{hours:02}:{minutes:02}:{seconds:02}"));
                }
                parts.join(" ")
            }
            IntervalStyle::Iso8601 => {
                let lettered = |counts, units| counted(counts, units).map(|(n, unit)| format!("{n}{unit}")).join("");
                match (lettered(date, ["Y", "M", "D"]), lettered(time, ["H", "M", "S"])) {
                    (date, time) if !time.is_empty() => format!("P{date}T{time}"),
                    (date, _) if !date.is_empty() => format!("P{date}"),
                    _ => "PT0S".into(),
                }
            }
        }
    }
}

fn counted(counts: [u64; 3], units: [&'static str; 3]) -> impl Iterator<Item = (u64, &'static str)> {
    counts.into_iter().zip(units).filter(|(count, _)| *count > 0)
}
