//! What became of a motion whose replies did not come as they should.

use super::{
    frame::{BAD_ARGUMENT, COUNT_AFTER_BOOT, DIRECT, INSTRUCTION, MOVEMENT_FAILED},
    reply::Reply,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpretation {
    Arrived,
    /// The board never took the command, so sending it again is safe.
    NotReceived,
    Restarted,
    Failed,
    /// The board ran a command, but perhaps not the one that was sent.
    Garbled,
}

/// Judges the command with `opcode` and `count` by every reply since it was sent, the answer to an inquiry included.
/// `previous` is the count of the valid command before it.
pub fn judge(opcode: u8, count: u8, previous: u8, replies: &[Reply]) -> Interpretation {
    let any = |test: &dyn Fn(Reply) -> bool| replies.iter().any(|&reply| test(reply));
    let last_valid_is = |count| replies.contains(&Reply::Error { code: BAD_ARGUMENT, count });
    let accepted = replies.contains(&Reply::Accepted { opcode, count });
    let finished = replies.contains(&Reply::Finished { opcode, count });

    if any(&|reply| matches!(reply, Reply::Error { code: MOVEMENT_FAILED, .. })) {
        return Interpretation::Failed;
    }
    if finished && (accepted || last_valid_is(count)) {
        return Interpretation::Arrived;
    }
    if last_valid_is(COUNT_AFTER_BOOT) {
        return Interpretation::Restarted;
    }
    // Only the last reply is missing. The firmware cannot fail a plain leg, and it has not restarted.
    if accepted && last_valid_is(count) && opcode == DIRECT {
        return Interpretation::Arrived;
    }
    let something_ran = any(&|reply| match reply {
        Reply::Accepted { opcode, count: echoed } => echoed == count || opcode != INSTRUCTION,
        Reply::Finished { count: echoed, .. } | Reply::Error { count: echoed, .. } => echoed == count,
        Reply::Button => false,
    });
    if last_valid_is(previous) && !something_ran { Interpretation::NotReceived } else { Interpretation::Garbled }
}

#[cfg(test)]
mod tests {
    use super::{super::reply::Decoder, *};

    #[test]
    fn each_trail_of_replies_gets_its_verdict() {
        for (trail, interpretation) in [
            ("~31a", Interpretation::NotReceived),
            ("~30a~00a~31a", Interpretation::NotReceived),
            ("~00b~31b", Interpretation::Arrived),
            ("~10b~31b", Interpretation::Arrived),
            ("~31a~10b~00b", Interpretation::Arrived),
            ("~10b~32b~31b", Interpretation::Failed),
            ("~10b~31\0", Interpretation::Restarted),
            ("~31b", Interpretation::Garbled),
            ("~10x~00x~31x", Interpretation::Garbled),
            ("~10a~00a~31a", Interpretation::Garbled),
            ("~11b~01b~31b", Interpretation::Garbled),
        ] {
            let mut decoder = Decoder::default();
            let replies: Vec<_> = trail.bytes().filter_map(|byte| decoder.push(byte)).collect();
            assert_eq!(judge(DIRECT, b'b', b'a', &replies), interpretation, "{trail:?}");
        }
    }
}
