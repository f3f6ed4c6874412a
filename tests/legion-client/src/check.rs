//! The check itself. A broken rule is a panic.

use std::collections::BTreeMap;
use std::time::Duration;

use super::viewer::data::{
    DataSourceInfo, EntryID, EntryInfo, Field, ItemLink, ItemMeta, ItemUID, TileID,
};
use super::viewer::deferred_data::DeferredDataSource;
use super::viewer::http::client::HTTPClientDataSource;
use super::viewer::timestamp::{Interval, Timestamp};

/// How much was read.
#[derive(Debug, Default)]
pub struct Counts {
    tiles: usize,
    points: usize,
    items: usize,
    links: usize,
    /// Full tiles that the server refused as too crowded, and had warned of.
    crowded: usize,
}

struct Check {
    client: HTTPClientDataSource,
    info: DataSourceInfo,
    counts: Counts,
    /// The lane of each item that has been seen.
    lanes: BTreeMap<ItemUID, EntryID>,
    links: Vec<ItemLink>,
}

/// The client has a time limit of its own, so an answer always comes.
fn wait_for<T>(mut poll: impl FnMut() -> Vec<T>) -> T {
    loop {
        if let Some(answer) = poll().pop() {
            return answer;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn children<'a>(
    id: &'a EntryID,
    panel: &'a EntryInfo,
) -> impl Iterator<Item = (EntryID, &'a EntryInfo)> {
    let EntryInfo::Panel { slots, .. } = panel else {
        panic!("{id:?} is not a panel");
    };
    (0..).map(|index| id.child(index)).zip(slots)
}

impl Check {
    fn read_plot(&mut self, id: &EntryID, tile: TileID, full: bool) {
        self.client.fetch_summary_tile(id, tile, full);
        let answer = wait_for(|| self.client.get_summary_tiles()).0.unwrap();
        assert_eq!((&answer.entry_id, answer.tile_id), (id, tile));
        let points = answer.data.utilization;
        assert!(points.iter().all(|point| (0.0..=1.0).contains(&point.util)));
        assert!(points.is_sorted_by_key(|point| point.time));
        self.counts.tiles += 1;
        self.counts.points += points.len();
    }

    fn read_field(&mut self, field: &Field) {
        match field {
            Field::Vec(values) => values.iter().for_each(|value| self.read_field(value)),
            Field::ItemLink(link) => {
                let target = self.info.entry_info.get(&link.entry_id);
                assert!(matches!(target, Some(EntryInfo::Slot { .. })), "{link:?}");
                self.links.push(link.clone());
            }
            _ => {}
        }
    }

    fn read_item(&mut self, id: &EntryID, item: &ItemMeta) {
        let lane = self.lanes.entry(item.item_uid).or_insert(id.clone());
        assert_eq!(lane, id, "two lanes have {:?}", item.item_uid);
        for field in &item.fields {
            assert!(self.info.field_schema.get_name(field.0).is_some());
            self.read_field(&field.1);
        }
        self.counts.items += 1;
    }

    fn read_lane(&mut self, id: &EntryID, max_rows: u64, tile: TileID, full: bool) {
        self.client.fetch_slot_tile(id, tile, full);
        self.client.fetch_slot_meta_tile(id, tile, full);
        let drawn = wait_for(|| self.client.get_slot_tiles()).0;
        let described = wait_for(|| self.client.get_slot_meta_tiles()).0;
        if full && described.as_ref().is_err_and(|why| why.contains("zoom in")) {
            let warning = self.info.warning_message.as_ref();
            assert!(warning.is_some_and(|text| text.contains("zoom in")));
            self.counts.crowded += 1;
            return;
        }
        let (drawn, described) = (drawn.unwrap(), described.unwrap());
        assert_eq!((&drawn.entry_id, drawn.tile_id), (id, tile));
        assert_eq!((&described.entry_id, described.tile_id), (id, tile));
        assert_eq!(drawn.data.items.len(), described.data.items.len());
        assert!(drawn.data.items.len() as u64 <= max_rows.max(2));
        for (items, metas) in drawn.data.items.iter().zip(&described.data.items) {
            assert_eq!(items.len(), metas.len());
            let mut reached = tile.0.start;
            for (item, meta) in items.iter().zip(metas) {
                assert_eq!(item.item_uid, meta.item_uid);
                let Interval { start, stop } = item.interval;
                assert!(
                    reached <= start && start <= stop && stop <= tile.0.stop,
                    "{id:?}: {item:?} is out of order, or outside {tile:?}"
                );
                reached = stop;
                self.read_item(id, meta);
            }
        }
        self.counts.tiles += 2;
    }

    fn read_screen(&mut self, tile: TileID, full: bool) {
        let root = self.info.entry_info.clone();
        for (node_id, node) in children(&EntryID::root(), &root) {
            for (kind_id, kind) in children(&node_id, node) {
                if let EntryInfo::Panel {
                    summary: Some(summary),
                    ..
                } = kind
                {
                    assert!(matches!(**summary, EntryInfo::Summary { .. }));
                    self.read_plot(&kind_id.summary(), tile, full);
                }
                for (id, slot) in children(&kind_id, kind) {
                    let EntryInfo::Slot { max_rows, .. } = slot else {
                        panic!("{id:?} is not a slot");
                    };
                    self.read_lane(&id, *max_rows, tile, full);
                }
            }
        }
    }
}

pub fn run(url: &str) -> Counts {
    let mut client = HTTPClientDataSource::new(url.parse().expect("not a URL"));
    client.fetch_info();
    let info = wait_for(|| client.get_infos()).unwrap();
    assert!(!info.field_schema.contains_name("Title"));
    assert!(info.tile_set.tiles.iter().all(|level| !level.is_empty()));
    let kinds = info.entry_info.kinds();
    assert!(kinds.iter().all(|kind| *kind == kind.to_lowercase()));

    let (start, stop) = (info.interval.start.0, info.interval.stop.0);
    let third = (stop - start) / 3;
    let mut check = Check {
        client,
        info,
        counts: Counts::default(),
        lanes: BTreeMap::new(),
        links: Vec::new(),
    };
    for (from, to) in [(start - 1, stop + 1), (start + third, stop - third)] {
        let tile = TileID(Interval::new(Timestamp(from), Timestamp(to)));
        check.read_screen(tile, false);
        check.read_screen(tile, true);
    }
    for link in &check.links {
        match check.lanes.get(&link.item_uid) {
            Some(lane) => assert_eq!(*lane, link.entry_id),
            None => assert!(check.counts.crowded > 0, "no item for {link:?}"),
        }
    }
    check.counts.links = check.links.len();
    check.counts
}
