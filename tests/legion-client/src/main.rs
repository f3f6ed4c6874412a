//! Reads every kind of tile with the HTTP client of Legion's viewer, in its oldest and its newest
//! version, and asserts what that viewer relies on. Each argument is a base URL.

// The two versions have the same names, so one file is compiled against each.
#[path = "."]
mod with_oldest {
    use oldest as viewer;
    pub mod check;
}

#[path = "."]
#[allow(clippy::duplicate_mod)]
mod with_newest {
    use newest as viewer;
    pub mod check;
}

fn main() {
    let urls: Vec<String> = std::env::args().skip(1).collect();
    if urls.is_empty() {
        eprintln!("usage: cargo run -- LINK/legion/...");
        std::process::exit(2);
    }
    for url in &urls {
        println!("0.6.0: {:?}", with_oldest::check::run(url));
        println!("0.8.1: {:?}", with_newest::check::run(url));
    }
}
