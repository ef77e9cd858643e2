use std::time::Duration;

/// Winds the clocks forward without waiting.
pub async fn skip_seconds(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

/// Fails a test that would otherwise hang.
pub async fn eventually<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(50), work).await.expect("it never happened")
}

pub async fn until(is_so: impl AsyncFn() -> bool) {
    eventually(async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}
