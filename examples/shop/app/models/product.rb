class Product < ApplicationRecord
  include Reviewed

  has_many :line_items

  validates :sku, uniqueness: true
end
