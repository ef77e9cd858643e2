use kempelen_game::tournaments::Details;
use leptos::prelude::*;

use crate::problem::Problem;
use crate::submission::whole_number;

/// What is typed of an entrant.
#[derive(Clone, Copy)]
pub struct DetailFields(pub [RwSignal<String>; 3]);

impl DetailFields {
    pub fn of(Details { name, rating, birth_year }: Details) -> DetailFields {
        let text = |number: Option<u16>| number.map(|number| number.to_string()).unwrap_or_default();
        DetailFields([name, text(rating), text(birth_year)].map(RwSignal::new))
    }

    pub fn read(self) -> Result<Details, Problem> {
        let [name, rating, year] = self.0.map(|field| field.get_untracked());
        Ok(Details {
            name,
            rating: whole_number("The rating", &rating)?,
            birth_year: whole_number("The year of birth", &year)?,
        })
    }

    pub fn view(self) -> AnyView {
        let [name, rating, year] = self.0;
        view! {
            <div class="entrant-fields">
                <label class="field">"Name" <input required maxlength="80" autocomplete="off" list="known-names" bind:value=name /></label>
                <label class="field">"Rating" <input inputmode="numeric" autocomplete="off" bind:value=rating /></label>
                <label class="field">"Born in" <input inputmode="numeric" autocomplete="off" bind:value=year /></label>
            </div>
        }
        .into_any()
    }
}
