//! Bringing members in from a spreadsheet, and the names that they may choose.

use kempelen_club::accounts::Newcomer;
use kempelen_club::roster::Mode;
use kempelen_club::{ClubRule, Error, Invalid, Principal};
use kempelen_game::club::{AdminAction, Detail, Registration, RosterImport, RosterOutcome};
use kempelen_testing::{HOME, PASSWORD, Site, on_both_databases, pair, terms};

on_both_databases!(
    importing_twice_or_importing_the_export_changes_nothing,
    an_invitation_gives_its_member_what_the_roster_knew,
    a_row_in_doubt_is_named_and_the_others_come_in,
    a_name_that_passes_for_another_is_refused,
    an_applicant_waits_for_an_admin,
);

const ROSTER: &str = "Members 2026;;;;\n\nName;E-mail;Rating;Team;Parent\n\
    Menchik, Vera;vera@example.org;1.850;First team;\nOlga Menchik;;900;U12;Vera Menchik\n";

async fn import(site: &Site, file: &str, mode: Mode) -> RosterImport {
    site.club.roster().import(&Principal::CommandLine, file.into(), mode).await.unwrap()
}

fn outcomes(import: &RosterImport) -> Vec<RosterOutcome> {
    import.rows.iter().map(|row| row.outcome.clone()).collect()
}

async fn importing_twice_or_importing_the_export_changes_nothing(site: &mut Site) {
    let export = async || site.club.roster().export(&Principal::CommandLine).await.unwrap();
    let preview = import(site, ROSTER, Mode::Preview).await;
    assert_eq!((outcomes(&preview), export().await.len()), (vec![RosterOutcome::New; 2], 1));

    let first = import(site, ROSTER, Mode::Import).await;
    let invited: Vec<&str> = first.invitations.iter().map(|invitation| invitation.real_name.as_str()).collect();
    assert_eq!(invited, ["Vera Menchik", "Olga Menchik"]);
    let exported = export().await;
    let as_file: String = exported.iter().map(|row| row.join("\t") + "\n").collect();
    for file in [ROSTER, &as_file] {
        let again = import(site, file, Mode::Import).await;
        assert_eq!((outcomes(&again), again.invitations.len()), (vec![RosterOutcome::Unchanged; 2], 0));
        assert_eq!(export().await, exported);
    }
}

async fn an_invitation_gives_its_member_what_the_roster_knew(site: &mut Site) {
    site.command(AdminAction::SetRegistration { registration: Registration::Invitation }).await.unwrap();
    let invitations = import(site, ROSTER, Mode::Import).await.invitations;
    let join = async |row: usize, name: &str| {
        let token = invitations[row].path.rsplit('=').next();
        site.club.accounts().sign_up(token, name, PASSWORD, HOME.into()).await.map(drop)
    };
    assert!(matches!(join(1, "olga_menchik").await, Err(Error::Invalid(Invalid::Club(ClubRule::NameGivesAway)))));
    join(1, "Knightly").await.unwrap();
    join(0, "Vera").await.unwrap();
    assert!(join(0, "Vera2").await.is_err());

    let (vera, olga) = (site.log_in("Vera").await, site.log_in("Knightly").await);
    let children = site.club.family().children(&vera).await.unwrap();
    assert_eq!((children[0].name.as_str(), children[0].details.junior), ("Knightly", true));
    let [screen, _] = pair(site, [&vera, &olga], terms("300+0", true)).await;
    let players = &screen.game.info.players;
    assert_eq!([&players.white, &players.black].map(|player| player.rating.unwrap().rating.0), [1850, 900]);
    let listed = site.club.profiles().directory(Some(&olga), "", "First team").await.unwrap().members;
    assert_eq!(listed.iter().map(|member| member.real_name.as_str()).collect::<Vec<_>>(), ["Vera Menchik"]);
}

async fn a_row_in_doubt_is_named_and_the_others_come_in(site: &mut Site) {
    site.member("Squatter").await;
    let file =
        "Name,Rating,Username\nJo Lee,1500,\nJo Lee,1200,\nAnn Roth,good,\nBo Berg,,Squatter\nEva Moser,2400,\n-----";
    let import = import(site, file, Mode::Import).await;
    let left_out = import.rows.iter().filter(|row| matches!(row.outcome, RosterOutcome::LeftOut(_)));
    assert_eq!(left_out.map(|row| row.line).collect::<Vec<_>>(), [2, 3, 4, 5, 7]);
    assert_eq!(import.invitations.len(), 1);
}

async fn a_name_that_passes_for_another_is_refused(site: &mut Site) {
    site.member("Alice").await;
    let sign_up = async |name: &str| site.club.accounts().sign_up(None, name, PASSWORD, HOME.into()).await;
    for name in ["AIice", "A1ice"] {
        assert!(matches!(sign_up(name).await, Err(Error::Invalid(Invalid::Club(ClubRule::NameLooksTaken)))), "{name}");
    }
    for name in ["admin", "Adm1n", "Moderator"] {
        assert!(matches!(sign_up(name).await, Err(Error::Invalid(Invalid::Club(ClubRule::NameOfStaff)))), "{name}");
    }
    sign_up("Alicia").await.unwrap();
}

async fn an_applicant_waits_for_an_admin(site: &mut Site) {
    let (admin, accounts) = (site.admin().await, site.club.accounts());
    site.command(AdminAction::SetRegistration { registration: Registration::Approval }).await.unwrap();
    let newcomer = Newcomer { name: "Nona", real_name: "Nona Gaprindashvili" };
    let session = accounts.sign_up(None, newcomer, PASSWORD, HOME.into()).await.unwrap();
    assert!(accounts.member(&session).await.unwrap().is_none());
    assert!(accounts.log_in("Nona", PASSWORD, HOME).await.is_err());
    site.settle().await;
    assert_eq!(site.club.inbox().view(&admin).await.unwrap().notifications[0].words(), "Nona asks to join");

    let approval = AdminAction::SetDetails { member: site.id_of("Nona").await, details: vec![Detail::Approved(true)] };
    site.command(approval).await.unwrap();
    site.log_in("Nona").await;
    assert_eq!(site.club.inbox().unread(&admin).await.unwrap(), 0);
}
