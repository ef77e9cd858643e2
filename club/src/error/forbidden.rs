use kempelen_game::boards::Camera;
use serde::{Deserialize, Serialize};

/// Why whoever asked may not have what they asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Forbidden {
    #[error("Only an admin can do that.")]
    AdminsOnly,
    #[error("Only an organiser or an admin can do that.")]
    OrganisersOnly,
    #[error("This account is suspended.")]
    AccountSuspended,
    #[error("Someone else has logged in in this browser since this page was opened. Reload it.")]
    OtherLogin,
    #[error("Signing up takes an invitation from an admin.")]
    NeedsInvitation,
    #[error("This site takes no new members.")]
    RegistrationClosed,
    #[error("This link has been used or has expired. Ask an admin for a new one.")]
    SpentLink,
    #[error("This link has been used or replaced. A site with no admin prints a new one each time it starts.")]
    SpentSetupLink,

    #[error("This site is for the club's members.")]
    MembersOnly,
    #[error("An admin has yet to approve this account. Try again later.")]
    AwaitingApproval,
    #[error("Only this junior's guardian can do that.")]
    GuardiansOnly,
    #[error("A junior's guardian or an admin has to do that.")]
    NotForJuniors,
    #[error("You two cannot play: one of you has blocked the other, or plays only members whom the club has approved.")]
    CannotMeet,
    #[error("You can send the preset phrases only.")]
    PresetsOnly,
    #[error("Your opponent takes the preset phrases only.")]
    OpponentTakesPresets,
    #[error("Your opponent takes no messages from you.")]
    Blocked,
    #[error("Only this study's owner can do that.")]
    StudyOwnerOnly,
    #[error("You may read this study, but not change it.")]
    StudyReadOnly,
    #[error("This club has turned checkers off.")]
    CheckersOff,
    #[error("You are not playing in this game.")]
    NotPlaying,
    #[error("That challenge is not yours to answer in that way.")]
    OthersChallenge,
    #[error("Only the players can write in their room.")]
    PlayersRoom,
    #[error("An admin has muted you.")]
    Muted,

    #[error("This board is for invited members.")]
    NotInvited,
    #[error("That is not this board's code.")]
    WrongSeatCode,
    #[error("Only the person at the board or an admin can do that.")]
    NotSeated,
    #[error("Only an admin can send a game to the screen, or its players while the board is out of order.")]
    BoardWorks,
    #[error("{}", .0.trouble().unwrap_or_default())]
    NoPicture(Camera),

    #[error("Only its owner or an admin can change this collection.")]
    OthersCollection,
    #[error("Only its owner can make a member's collection public.")]
    PublishingOthersCollection,
    #[error("Only an admin can import into the club's collections.")]
    ClubCollection,

    #[error("A rated game is being played in this position, so it is not analysed until that game moves on.")]
    PositionInRatedGame,
    #[error("Engines, the explorer and reviews are off until your rated game is over.")]
    InRatedGame,
    #[error("Whoever made this challenge is not on the site at the moment. It can start once they are back.")]
    ChallengerAway,
    #[error("A result from this account was not what the server found, so its results are refused for 30 days.")]
    ResultsBarred,
}
