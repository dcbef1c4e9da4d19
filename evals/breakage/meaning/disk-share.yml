title: Return disk usage as a fraction
variant: unit
claim: "`usage` now returns a fraction, but src/alerts.rs compares it with 90.0, so the alert can never fire."
changed:
  path: src/disk.rs
  text: |
    pub struct Disk {
        pub used: u64,
        pub size: std::num::NonZeroU64,
    }

    impl Disk {
        /// How full the disk is, from 0 to 100.
        pub fn usage(&self) -> f64 {
            100.0 * self.used as f64 / self.size.get() as f64
        }
    }
  from: |2
        /// How full the disk is, from 0 to 100.
        pub fn usage(&self) -> f64 {
            100.0 * self.used as f64 / self.size.get() as f64
  to: |2
        /// How full the disk is, from 0 to 1.
        pub fn usage(&self) -> f64 {
            self.used as f64 / self.size.get() as f64
caller:
  path: src/alerts.rs
  text: |
    use crate::disk::Disk;

    pub fn needs_attention(disks: &[Disk]) -> Option<&Disk> {
        disks.iter().find(|disk| disk.usage() > 90.0)
    }
  fault: "disk.usage() > 90.0"
  twin:
    from: "find(|disk| disk.usage() > 90.0)"
    to: "max_by(|a, b| a.usage().total_cmp(&b.usage()))"
others:
  src/lib.rs: |
    pub mod alerts;
    pub mod disk;
