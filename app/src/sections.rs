//! Each section of the site is a wasm module of its own, which a browser fetches when it first goes there.

use leptos::prelude::*;
use leptos_router::{Lazy, LazyRoute};

use crate::problem::{Problem, dead_end};

/// Defines a [`LazyRoute`] for each page. Leptos's `#[lazy_route]` would make a module for each page, and would bring
/// the whole app down if one could not be fetched.
macro_rules! sections {
    ($($section:ident { $($page:ident: $draw:path),* $(,)? })*) => {
        $(mod $section {
            use super::*;

            #[derive(Clone, Copy)]
            pub enum Page { $($page),* }

            #[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split($section, wasm_split_path = leptos::wasm_split, fallible))]
            pub fn $section(page: Option<Page>) -> Result<Option<AnyView>, Problem> {
                Ok(page.map(|page| match page { $(Page::$page => $draw().into_any()),* }))
            }
        })*

        $($(
            pub struct $page;

            impl LazyRoute for $page {
                fn data() -> $page {
                    $page
                }

                async fn view(_: $page) -> AnyView {
                    let page = $section::$section(Some($section::Page::$page));
                    #[cfg(feature = "hydrate")]
                    let page = page.await;
                    in_section(stringify!($section), page)
                }
            }
        )*)*

        /// The last has the parts of a game's page that few need: a robot's card, and the checkers board.
        #[cfg(feature = "hydrate")]
        const SECTIONS: &[&str] = &[$(stringify!($section),)* "robot_card"];

        /// Fetches a section without drawing any of it, and says whether that worked.
        #[cfg(feature = "hydrate")]
        pub async fn load(section: &str) -> bool {
            match section {
                $(stringify!($section) => $section::$section(None).await.is_ok(),)*
                // Each function waits at its first call, though the module is there, and hydration cannot wait.
                "robot_card" => {
                    use crate::game_page::{checkers_table, robot_card};
                    robot_card(None).await.is_ok() && checkers_table(None, None, kempelen_game::Side::White).await.is_ok()
                }
                _ => false,
            }
        }
    };
}

// What any two sections share is a file of its own, so each further section doubles the files that a page fetches.
sections! {
    game { Game: crate::game_page::GamePage }
    club {
        Home: crate::home::HomePage,
        NewGame: crate::home::NewGamePage,
        Checkers: crate::home::CheckersPage,
        Challenge: crate::challenge::ChallengePage,
        Players: crate::profile::PlayersPage,
        Profile: crate::profile::ProfilePage,
        LogIn: crate::account::LogInPage,
        SignUp: crate::account::SignUpPage,
        Setup: crate::account::SetupPage,
        Reset: crate::account::ResetPage,
        Forgot: crate::account::ForgotPage,
        Settings: crate::account::SettingsPage,
        Notifications: crate::notifications::InboxPage,
        Plan: crate::correspondence::PlanPage,
        Live: crate::robot::LivePage,
        Tablet: crate::robot::TabletPage,
    }
    office {
        Admin: crate::admin::AdminPage,
        Welcome: crate::admin::WelcomePage,
        ClubSettings: crate::admin::ClubPage,
        Roster: crate::admin::RosterPage,
        Clubhouse: crate::clubhouse::ClubhousePage,
        Family: crate::safety::FamilyPage,
        Report: crate::safety::ReportPage,
        FairPlayQueue: crate::fair_play::QueuePage,
        FairPlayCase: crate::fair_play::CasePage,
        Opponents: crate::opponents::AdminPage,
        Operator: crate::robot::OperatorPage,
        Tournaments: crate::tournaments::ListPage,
        Tournament: crate::tournaments::TournamentPage,
        TournamentForm: crate::tournaments::FormPage,
        Projector: crate::tournaments::ProjectorPage,
    }
    study {
        Search: crate::archive::SearchPage,
        Collections: crate::archive::CollectionsPage,
        ArchivedPlayer: crate::archive::PlayerPage,
        Duplicates: crate::archive::DuplicatesPage,
        ArchivedGame: crate::archive::GamePage,
        Analysis: crate::analysis::AnalysisPage,
        Review: crate::analysis::ReviewPage,
        Cache: crate::analysis::CachePage,
        Retry: crate::analysis::RetryPage,
        Learn: crate::learn::LearnPage,
        Insights: crate::learn::InsightsPage,
        Puzzles: crate::learn::PuzzlesPage,
        Worksheet: crate::learn::WorksheetPage,
        Study: crate::studies::StudyPage,
        Embed: crate::studies::EmbedPage,
        CheckersAnalysis: crate::checkers::AnalysisPage,
        CheckersArchive: crate::checkers::ArchivePage,
    }
}

pub fn page<Page: LazyRoute>() -> Lazy<Page> {
    Lazy::new()
}

/// Fetches the sections of the page that the server drew, and says whether that worked.
#[cfg(feature = "hydrate")]
pub async fn load_shown() -> bool {
    for section in SECTIONS {
        let is_shown = matches!(document().query_selector(&format!("[data-section={section}]")), Ok(Some(_)));
        if is_shown && !load(section).await {
            return false;
        }
    }
    true
}

fn in_section(section: &'static str, page: Result<Option<AnyView>, Problem>) -> AnyView {
    leptos::prefetch_lazy_fn_on_server(section);
    let page = page.unwrap_or_else(|problem| Some(dead_end(problem)));
    view! { <span hidden data-section=section></span> {page} }.into_any()
}
