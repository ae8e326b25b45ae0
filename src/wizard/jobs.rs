//! File and database work, kept off the drawing thread.

use std::thread::{self, JoinHandle};

use crate::error::{Error, Result};
use crate::progress::Cancel;

pub struct Job<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Job<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Some(thread::spawn(work)))
    }

    /// The result, once, if the work has ended.
    pub fn poll(&mut self) -> Option<T> {
        if self.0.as_ref()?.is_finished() {
            self.wait()
        } else {
            None
        }
    }

    pub fn wait(&mut self) -> Option<T> {
        // The panic hook has left the wizard's screen by now, so the wizard cannot carry on.
        Some(
            self.0
                .take()?
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    }
}

/// The answer to a question that can change, such as the first rows of whichever file is chosen.
pub struct Fetch<Question, T> {
    question: Option<Question>,
    pending: Option<(Job<Result<T>>, Cancel)>,
    answer: Option<Result<T>>,
}

impl<Question, T> Default for Fetch<Question, T> {
    fn default() -> Self {
        Self {
            question: None,
            pending: None,
            answer: None,
        }
    }
}

impl<Question, T> Drop for Fetch<Question, T> {
    fn drop(&mut self) {
        if let Some((_, cancel)) = &self.pending {
            cancel.cancel();
        }
    }
}

impl<Question: Clone + PartialEq + Send + 'static, T: Send + 'static> Fetch<Question, T> {
    /// Starts the work if the question is new, abandoning the old one, and collects an answer that has arrived.
    pub fn ask(
        &mut self,
        question: Option<Question>,
        work: impl FnOnce(Question, &Cancel) -> Result<T> + Send + 'static,
    ) {
        if question != self.question {
            let pending = question.clone().map(|question| {
                let cancel = Cancel::default();
                let theirs = cancel.clone();
                (Job::spawn(move || work(question, &theirs)), cancel)
            });
            *self = Self {
                question,
                pending,
                answer: None,
            };
        } else if let Some(answer) = self.pending.as_mut().and_then(|(job, _)| job.poll()) {
            self.pending = None;
            self.answer = Some(answer);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    pub fn value(&self) -> Option<&T> {
        self.answer.as_ref()?.as_ref().ok()
    }

    pub fn error(&self) -> Option<&Error> {
        self.answer.as_ref()?.as_ref().err()
    }
}
