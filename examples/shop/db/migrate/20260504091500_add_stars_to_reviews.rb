class AddStarsToReviews < ActiveRecord::Migration[8.1]
  def change
    add_column :reviews, :stars, :integer, limit: 2, null: false
  end
end
